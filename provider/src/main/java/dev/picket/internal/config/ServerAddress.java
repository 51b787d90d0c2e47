package dev.picket.internal.config;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * An unresolved server address.
 *
 * @param host a name or an IP address, without brackets
 */
public record ServerAddress(String host, int port) {

  // java.net.URI rejects host names with underscores, which containers often have.
  private static final Pattern PATTERN =
      Pattern.compile(
          "(?:\\[(?<ipv6>[\\p{XDigit}.]*+:[\\p{XDigit}:.]++)]|(?<name>[\\w.-]+))"
              + "(?::(?<port>\\d{1,5}))?");
  private static final int MAX_PORT = 65_535;

  static final String EXPECTED_FORMAT =
      "host, host:port or [IPv6]:port, with a port from 1 to 65535";

  static Optional<ServerAddress> parse(String text, int defaultPort) {
    var match = PATTERN.matcher(text.strip());
    if (!match.matches()) {
      return Optional.empty();
    }
    String host = requireNonNullElse(match.group("ipv6"), match.group("name"));
    int port = match.group("port") == null ? defaultPort : Integer.parseInt(match.group("port"));
    return port < 1 || port > MAX_PORT
        ? Optional.empty()
        : Optional.of(new ServerAddress(host, port));
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
