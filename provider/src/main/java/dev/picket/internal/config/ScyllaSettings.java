package dev.picket.internal.config;

import com.typesafe.config.Config;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The Scylla connection settings.
 *
 * @param keyspace a CQL name in lower case, which may be a reserved word
 * @param username set if and only if the password is
 * @param tls null for unencrypted connections
 * @param driver the CQL driver's own settings, as under {@code datastax-java-driver}
 */
public record ScyllaSettings(
    List<ServerAddress> contactPoints,
    @Nullable String localDatacenter,
    String keyspace,
    int replicationFactor,
    @Nullable String username,
    @Nullable String password,
    @Nullable SSLContext tls,
    Config driver) {

  private static final int PORT = 9042;

  public ScyllaSettings {
    contactPoints = List.copyOf(contactPoints);
  }

  static ScyllaSettings read(ConfigReader scylla) {
    var contactPoints =
        scylla.parseAddresses("contact-points", scylla.getStringList("contact-points"), PORT);

    String keyspace = scylla.getTrimmedString("keyspace");
    if (keyspace == null || !keyspace.matches("[A-Za-z]\\w{0,47}")) {
      throw scylla.createError(
          "keyspace", "must be a CQL name: a letter, then up to 47 letters, digits or underscores");
    }

    String username = scylla.getString("username");
    String password = scylla.getString("password");
    if (username != null && password == null) {
      throw scylla.createError("username", "needs " + scylla.describeSetting("password"));
    }
    if (username == null && password != null) {
      throw scylla.createError("password", "needs " + scylla.describeSetting("username"));
    }

    var tls = scylla.getSection("tls");
    return new ScyllaSettings(
        contactPoints,
        scylla.getTrimmedString("local-datacenter"),
        keyspace.toLowerCase(Locale.ROOT),
        scylla.getPositiveInt("replication-factor"),
        username,
        password,
        tls.getBoolean("enabled")
            ? SslContextFactory.createContext(tls)
            : SslContextFactory.requireNoStores(tls, "turn on " + tls.describeSetting("enabled")),
        scylla.getSection("driver").config());
  }

  /** Omits the credentials, and the driver settings, which may contain some. */
  @Override
  public String toString() {
    String datacenter = localDatacenter == null ? "" : ", datacenter " + localDatacenter;
    return "Scylla %s%s, keyspace %s%s"
        .formatted(contactPoints, datacenter, keyspace, tls == null ? "" : ", TLS");
  }
}
