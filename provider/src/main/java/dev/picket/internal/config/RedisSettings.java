package dev.picket.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The Redis connection settings.
 *
 * @param masterName set for {@link RedisTopology#SENTINEL} only
 * @param user null for the default user; never set without a password or a source of one
 * @param credentialsSource if set, it replaces {@code password}
 * @param tls null for unencrypted connections
 */
public record RedisSettings(
    RedisTopology topology,
    List<ServerAddress> addresses,
    @Nullable String masterName,
    int database,
    @Nullable String user,
    @Nullable String password,
    @Nullable CredentialsSource credentialsSource,
    @Nullable String sentinelPassword,
    @Nullable CredentialsSource sentinelCredentialsSource,
    @Nullable SSLContext tls) {

  // The credentials end at the last '@', so no part of a password is parsed as a host.
  private static final Pattern URL =
      Pattern.compile(
          "redis(?<tls>s)?(?:-(?<topology>sentinel|cluster))?://"
              + "(?:(?<user>[^:]*)(?::(?<password>.*))?@)?"
              + "(?<hosts>[^/@]*)(?:/(?<path>[^@]*))?",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern SENTINEL_PATH = Pattern.compile("([^/?#]+)(?:/(.*))?");
  private static final int MAX_URL_LENGTH = 8192;
  private static final int PORT = 6379;
  private static final int SENTINEL_PORT = 26_379;

  public RedisSettings {
    addresses = List.copyOf(addresses);
  }

  static RedisSettings read(ConfigReader redis) {
    String text = requireNonNullElse(redis.getTrimmedString("url"), "");
    if (text.length() > MAX_URL_LENGTH) {
      throw redis.createError("url", "must be at most " + MAX_URL_LENGTH + " characters");
    }
    var url = URL.matcher(text);
    if (!url.matches()) {
      throw redis.createError(
          "url",
          "must start with redis://, redis-sentinel:// or redis-cluster:// (rediss for TLS)");
    }
    var topology =
        RedisTopology.valueOf(
            requireNonNullElse(url.group("topology"), "single").toUpperCase(Locale.ROOT));

    String path = requireNonNullElse(url.group("path"), "");
    String masterName = null;
    if (topology == RedisTopology.SENTINEL) {
      var parts = SENTINEL_PATH.matcher(path);
      if (!parts.matches()) {
        throw redis.createError("url", "must name the master, as in redis-sentinel://a,b/mymaster");
      }
      masterName = decodeUrlPart(redis, parts.group(1));
      path = requireNonNullElse(parts.group(2), "");
    }

    String user = decodeUrlPart(redis, url.group("user"));
    String password = redis.getString("password");
    CredentialsSource credentialsSource = readCredentialsSource(redis, "");
    if (password == null && credentialsSource == null) {
      password = decodeUrlPart(redis, url.group("password"));
    }
    if (user != null && password == null && credentialsSource == null) {
      throw redis.createError(
          "url",
          "has a user but no password: write user:password@ or :password@, or set "
              + redis.describeSetting("password")
              + ", password-file or credentials-supplier");
    }

    var tls = redis.getSection("tls");
    return new RedisSettings(
        topology,
        parseAddresses(redis, topology, url.group("hosts")),
        masterName,
        parseDatabase(redis, topology, path),
        user,
        password,
        credentialsSource,
        redis.getString("sentinel-password"),
        readCredentialsSource(redis, "sentinel-"),
        url.group("tls") != null
            ? SslContextFactory.createContext(tls)
            : SslContextFactory.requireNoStores(
                tls, "start " + redis.describeSetting("url") + " with rediss"));
  }

  /** {@code prefix} selects the settings of the data nodes or of the sentinels. */
  private static @Nullable CredentialsSource readCredentialsSource(
      ConfigReader redis, String prefix) {
    String fileKey = prefix + "password-file";
    String supplierKey = prefix + "credentials-supplier";
    List<String> setKeys =
        Stream.of(prefix + "password", fileKey, supplierKey)
            .filter(key -> redis.getTrimmedString(key) != null)
            .toList();
    if (setKeys.size() > 1) {
      throw redis.createError(
          setKeys.getFirst(),
          "cannot be combined with %s: unset one"
              .formatted(redis.describeSetting(setKeys.getLast())));
    }
    if (redis.getTrimmedString(fileKey) instanceof String path) {
      return new PasswordFile(redis.path() + "." + fileKey, new File(path));
    }
    return redis.getTrimmedString(supplierKey) instanceof String className
        ? new CredentialsSource.SupplierClass(redis.path() + "." + supplierKey, className)
        : null;
  }

  private static List<ServerAddress> parseAddresses(
      ConfigReader redis, RedisTopology topology, String hosts) {
    int port = topology == RedisTopology.SENTINEL ? SENTINEL_PORT : PORT;
    var addresses = redis.parseAddresses("url", Arrays.asList(hosts.split(",", -1)), port);
    if (topology == RedisTopology.SINGLE && addresses.size() > 1) {
      throw redis.createError(
          "url", "has several hosts: use redis-sentinel:// or redis-cluster://");
    }
    return addresses;
  }

  private static int parseDatabase(ConfigReader redis, RedisTopology topology, String path) {
    if (!path.matches("\\d{0,9}")) {
      throw redis.createError(
          "url", "must end with its hosts or a database number, and has no options");
    }
    int database = path.isEmpty() ? 0 : Integer.parseInt(path);
    if (topology == RedisTopology.CLUSTER && database != 0) {
      throw redis.createError("url", "must not name a database: Redis Cluster has only one");
    }
    return database;
  }

  private static @Nullable String decodeUrlPart(ConfigReader redis, @Nullable String part) {
    if (part == null || part.isEmpty()) {
      return null;
    }
    try {
      // URLDecoder decodes '+' as a space, which is correct for forms only.
      return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException _) {
      throw redis.createError("url", "has an invalid % escape: write it as %25");
    }
  }

  /** Omits the credentials. */
  @Override
  public String toString() {
    return "Redis %s %s".formatted(topology.name().toLowerCase(Locale.ROOT), addresses)
        + (masterName == null ? "" : ", master " + masterName)
        + (database == 0 ? "" : ", database " + database)
        + (tls == null ? "" : ", TLS");
  }
}
