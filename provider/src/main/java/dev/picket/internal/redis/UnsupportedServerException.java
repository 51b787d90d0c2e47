package dev.picket.internal.redis;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.exceptions.JedisException;

/** The server cannot run Picket's scripts, which declare their flags in a {@code #!lua} line. */
final class UnsupportedServerException extends JedisException {
  private static final long serialVersionUID = 1L;

  static final int MIN_MAJOR_VERSION = 7;
  private static final Pattern VERSION =
      Pattern.compile("^redis_version:((\\d{1,9})\\S*)", Pattern.MULTILINE);

  private UnsupportedServerException(String message) {
    super(message);
  }

  /** Throws if {@code info}, a reply to {@code INFO server}, shows an unsupported server. */
  static void checkServerInfo(String info) {
    // Dragonfly also reports a redis_version.
    if (info.contains("\ndragonfly_version:")) {
      throw new UnsupportedServerException("The server is Dragonfly, which is not supported");
    }
    Matcher version = VERSION.matcher(info);
    if (version.find() && Integer.parseInt(version.group(2)) < MIN_MAJOR_VERSION) {
      throw new UnsupportedServerException(
          "The server is Redis %s, which is not supported".formatted(version.group(1)));
    }
  }
}
