package dev.picket.internal.redis;

import dev.picket.internal.config.CredentialsSource;
import dev.picket.internal.config.RedisSettings;
import dev.picket.internal.config.RedisTopology;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.TaskExecutor;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisDataException;

/** Opens connections with the configured TLS settings, and logs in. */
final class Connector implements AutoCloseable {
  private static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration LOOKUP_TIMEOUT = Duration.ofSeconds(1);

  /** The credentials for one kind of server. {@code rotating} replaces {@code password}. */
  private record Login(
      @Nullable String user, @Nullable String password, @Nullable RotatingCredentials rotating) {
    void close() {
      if (rotating != null) {
        rotating.close();
      }
    }

    @Override
    public String toString() {
      return "Login[user=" + user + "]";
    }
  }

  /** The addresses in the URL. */
  final List<HostAndPort> configuredNodes;

  private final RedisSettings settings;
  private final Login dataNodeLogin;
  private final Login lookupLogin;

  Connector(RedisSettings settings, TaskExecutor executor) {
    this.settings = settings;
    configuredNodes =
        Lists.map(settings.addresses(), address -> new HostAndPort(address.host(), address.port()));
    dataNodeLogin =
        createLogin(settings.user(), settings.password(), settings.credentialsSource(), executor);
    try {
      lookupLogin =
          settings.topology() == RedisTopology.SENTINEL
              ? createLogin(
                  null, settings.sentinelPassword(), settings.sentinelCredentialsSource(), executor)
              : dataNodeLogin;
    } catch (RuntimeException e) {
      dataNodeLogin.close();
      throw e;
    }
  }

  private static Login createLogin(
      @Nullable String user,
      @Nullable String password,
      @Nullable CredentialsSource source,
      TaskExecutor executor) {
    return new Login(
        user, password, source == null ? null : new RotatingCredentials(source, executor));
  }

  AddressedConnection connectToDataNode(HostAndPort address) {
    return connect(
        address, dataNodeLogin, configureClient(COMMAND_TIMEOUT).database(settings.database()));
  }

  /** Connects to a sentinel or a cluster node, to query the topology. */
  AddressedConnection connectForLookup(HostAndPort address) {
    return connect(address, lookupLogin, configureClient(LOOKUP_TIMEOUT));
  }

  private AddressedConnection connect(
      HostAndPort address, Login login, DefaultJedisClientConfig.Builder client) {
    if (login.rotating == null) {
      return connect(address, client.user(login.user).password(login.password).build());
    }
    return login.rotating.connect(current -> {
      String user = current.user() == null ? login.user : current.user();
      return connect(address, client.user(user).password(current.password()).build());
    });
  }

  private AddressedConnection connect(HostAndPort address, JedisClientConfig config) {
    try {
      return new AddressedConnection(
          address, AnnouncedNodeSocketFactory.create(address, config, configuredNodes), config);
    } catch (JedisDataException e) {
      // If AUTH is an unknown command, the error reply contains its arguments: the password.
      String[] parts = String.valueOf(e.getMessage()).split(", with args", 2);
      throw parts.length == 1 ? e : new JedisDataException(parts[0]);
    }
  }

  @SuppressWarnings("deprecation") // SslOptions does not accept an SSLContext.
  private DefaultJedisClientConfig.Builder configureClient(Duration timeout) {
    var builder =
        DefaultJedisClientConfig.builder()
            .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
            .timeoutMillis((int) timeout.toMillis());
    try {
      builder.serverDefaultProtocol();
    } catch (NoSuchMethodError _) {
      // Jedis 7, which Spring Boot 4.0 and 4.1 manage, never negotiates the protocol.
    }
    if (settings.tls() instanceof SSLContext tls) {
      var parameters = new SSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      builder.ssl(true).sslSocketFactory(tls.getSocketFactory()).sslParameters(parameters);
    }
    return builder;
  }

  @Override
  public void close() {
    dataNodeLogin.close();
    lookupLogin.close();
  }
}
