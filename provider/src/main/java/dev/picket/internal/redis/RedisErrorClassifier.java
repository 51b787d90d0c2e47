package dev.picket.internal.redis;

import dev.picket.internal.config.CredentialsSource;
import dev.picket.internal.config.RedisSettings;
import dev.picket.internal.config.RedisTopology;
import dev.picket.internal.util.Throwables;
import dev.picket.internal.util.TlsErrors;
import java.util.regex.Pattern;
import javax.cache.CacheException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** Distinguishes a configuration error, which fails start-up, from an outage, which does not. */
public final class RedisErrorClassifier {
  /** Other error codes, such as LOADING, CLUSTERDOWN and OOM, are temporary. */
  private static final Pattern PERMANENT_ERROR =
      Pattern.compile("^(?:DENIED|ERR (?!max number of clients))");

  private static final Pattern SCRIPTING_ERROR =
      Pattern.compile("(?i)^ERR (?:unknown command .?eval|.*(?:scripting|compiling script))");

  private RedisErrorClassifier() {}

  static boolean isPermanent(JedisException failure) {
    return switch (failure) {
      case CredentialsUnavailableException _ -> false;
      case JedisAccessControlException _ -> true;
      case JedisDataException _ -> PERMANENT_ERROR.matcher(Throwables.getMessage(failure)).find();
      case JedisConnectionException _ -> TlsErrors.isRejection(failure);
      default -> true;
    };
  }

  /** Throws {@link CacheException} if {@code settings} are the cause of {@code error}. */
  public static void checkConfiguration(RedisException error, RedisSettings settings) {
    throwIfMisconfigured(error.failure, settings);
    if (error.failure instanceof JedisConnectionException
        && settings.tls() instanceof SSLContext tls) {
      for (var address : settings.addresses()) {
        TlsErrors.probeRejection(tls, address.host(), address.port())
            .ifPresent(
                alert -> throwIfMisconfigured(new JedisConnectionException(alert), settings));
      }
    }
  }

  private static void throwIfMisconfigured(JedisException failure, RedisSettings settings) {
    String message = Throwables.describeFailure(failure);
    String hint;
    if (message.startsWith("MOVED") && settings.topology() == RedisTopology.SINGLE) {
      hint = "It is a node of a cluster: start picket.redis.url with redis-cluster://";
    } else if (message.startsWith("WRONGPARTITIONS")) {
      hint =
          "Set the same picket.redis.partitions on all of its instances. It can be changed a minute after the last instance has stopped";
    } else if (message.startsWith("WRONGMODE")) {
      hint =
          "Set picket.scylla.contact-points on all of its instances or on none, and the same picket.redis.partitions. Scylla can be added 10 s after the last instance without it has stopped, or a minute with several partitions. To remove Scylla, drop the namespace or use a new one";
    } else if (!isPermanent(failure)) {
      return;
    } else if (TlsErrors.isRejection(failure)) {
      hint =
          "Check picket.redis.tls.*, and that the server's certificate names its address or a host in picket.redis.url";
    } else if (failure instanceof UnsupportedServerException
        || SCRIPTING_ERROR.matcher(message).find()) {
      hint =
          "Picket needs Redis 7 or later, or Valkey, with Lua scripting (EVAL and EVALSHA) enabled";
    } else if (failure instanceof JedisAccessControlException) {
      String names = describeSource(settings.credentialsSource(), "picket.redis.password");
      if (settings.topology() == RedisTopology.SENTINEL) {
        names +=
            ", "
                + describeSource(
                    settings.sentinelCredentialsSource(), "picket.redis.sentinel-password");
      }
      hint = "Check the credentials in picket.redis.url, %s, and the user's ACL".formatted(names);
    } else {
      hint = "Check picket.redis.url, the user's ACL, and that the server is Redis 7 or later";
    }
    throw new CacheException("Cannot use %s: %s. %s".formatted(settings, message, hint), failure);
  }

  private static String describeSource(@Nullable CredentialsSource source, String defaultSetting) {
    return source == null ? defaultSetting : source.setting();
  }
}
