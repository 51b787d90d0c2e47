package dev.picket.testkit;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import dev.picket.testkit.support.CqlSessions;
import dev.picket.testkit.support.Ports;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A real Cassandra node in a child JVM, owned by a test. It substitutes for Scylla, with guardrails
 * enabled so that it rejects what Scylla rejects.
 */
public final class CqlServer extends Subprocess {
  public static final String DATACENTER = "datacenter1";

  /** In a keyspace of this name, each prepared query's first page is empty, as Scylla's can be. */
  public static final String EMPTY_PAGES = "empty_pages";

  private static final Credentials SUPERUSER = new Credentials("cassandra", "cassandra");

  private final CassandraNode node;
  private final TransportSecurity transport;
  private final @Nullable Credentials credentials;
  private final List<String> command;
  private @Nullable CqlSession session;

  private CqlServer(Builder builder, CassandraNode node) {
    super("cassandra");
    this.node = node;
    transport = builder.transport;
    credentials = builder.credentials;
    command = node.install(directory, builder.buildYaml(), builder.jvmOptions);
  }

  /** Starts a server without authentication or TLS. */
  public static CqlServer start() {
    return builder().start();
  }

  public static Builder builder() {
    return new Builder();
  }

  public InetSocketAddress getAddress() {
    return node.getAddress();
  }

  /** Returns the address as {@code host:port}. */
  public String getContactPoint() {
    return Ports.formatAddress(getAddress());
  }

  /**
   * Returns an authenticated session that connects to this node only. The session is closed when
   * the server is killed.
   */
  public synchronized CqlSession getSession() {
    if (session == null) {
      session = openSession(credentials);
    }
    return session;
  }

  /** Opens a superuser session on a server that requires authentication. The caller closes it. */
  public CqlSession openSuperuserSession() {
    return openSession(SUPERUSER);
  }

  /** Kills the server if it is running, and starts it on the same port with the same data. */
  public void restart() {
    kill();
    launchServer(command);
    awaitListening();
  }

  @Override
  public void kill() {
    super.kill();
    synchronized (this) {
      if (session != null) {
        session.close();
      }
      session = null;
    }
  }

  void awaitListening() {
    awaitReady(() -> Ports.isOpen(getAddress()));
  }

  /**
   * Creates {@code role}. Returns false until the node has created its superuser, which happens
   * after it starts listening.
   */
  private boolean tryCreateRole(Credentials role) {
    try (CqlSession superuser = openSuperuserSession()) {
      superuser.execute(
          "CREATE ROLE IF NOT EXISTS %s WITH LOGIN = true AND PASSWORD = %s"
              .formatted(quoteLiteral(role.user()), quoteLiteral(role.password())));
      return true;
    } catch (DriverException _) {
      return false;
    }
  }

  private CqlSession openSession(@Nullable Credentials sessionCredentials) {
    CqlSessionBuilder builder =
        CqlSessions.builder(DATACENTER)
            .addContactPoint(getAddress())
            .withNodeDistanceEvaluator((peer, _) ->
                peer.getEndPoint().resolve().equals(getAddress()) ? null : NodeDistance.IGNORED);
    if (sessionCredentials != null) {
      builder.withAuthCredentials(sessionCredentials.user(), sessionCredentials.password());
    }
    if (transport != TransportSecurity.PLAIN) {
      builder.withSslContext(Certificates.shared().createClientContext());
    }
    return builder.build();
  }

  /** Quotes {@code text} as a string literal, which has the same syntax in CQL and YAML. */
  private static String quoteLiteral(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** The options of a server. A builder can start any number of them. */
  public static final class Builder {
    // Each write is synced before it is acknowledged, so that kill() loses none.
    private final Map<String, String> settings =
        new LinkedHashMap<>(Map.of("commitlog_sync", "batch"));
    private final List<String> jvmOptions = new ArrayList<>();
    private TransportSecurity transport = TransportSecurity.PLAIN;
    private @Nullable Credentials credentials;

    private Builder() {}

    /** Requires authentication, and creates {@code user} without superuser rights. */
    public Builder user(String user, String password) {
      credentials = new Credentials(user, password);
      return config("authenticator", "PasswordAuthenticator");
    }

    /** Accepts only TLS, with the certificate in {@link Certificates}. */
    public Builder tls() {
      transport = TransportSecurity.TLS;
      return this;
    }

    /** Accepts only TLS clients that present the client certificate in {@link Certificates}. */
    public Builder mutualTls() {
      transport = TransportSecurity.MUTUAL_TLS;
      return this;
    }

    /**
     * Acknowledges writes before they are synced, as production servers do. Writes are faster, and
     * {@link CqlServer#kill} can lose the last ones.
     */
    public Builder periodicSync() {
      return config("commitlog_sync", "periodic").config("commitlog_sync_period", "10s");
    }

    /** Sets a top-level key of {@code cassandra.yaml} to a value written in YAML. */
    public Builder config(String key, String value) {
      settings.put(key, value);
      return this;
    }

    /** Adds options of the {@code java} command, which override the test server's defaults. */
    public Builder jvmOptions(String... options) {
      jvmOptions.addAll(List.of(options));
      return this;
    }

    /** Starts the server, and returns once clients can log in. */
    public CqlServer start() {
      CqlServer server = launch(CassandraNode.createRing(1).getFirst());
      server.awaitListening();
      Credentials role = credentials;
      if (role != null) {
        server.awaitReady(() -> server.tryCreateRole(role));
      }
      return server;
    }

    CqlServer launch(CassandraNode node) {
      var server = new CqlServer(this, node);
      server.launchServer(server.command);
      return server;
    }

    private String buildYaml() {
      String yaml =
          settings.entrySet().stream()
              .map(setting -> setting.getKey() + ": " + setting.getValue() + "\n")
              .collect(joining());
      if (transport == TransportSecurity.PLAIN) {
        return yaml;
      }
      return yaml
          + """
          client_encryption_options:
            enabled: true
            optional: false
            require_client_auth: %1$s
            store_type: PKCS12
            keystore: %2$s
            keystore_password: %4$s
            truststore: %3$s
            truststore_password: %4$s
          """
              .formatted(
                  transport == TransportSecurity.MUTUAL_TLS,
                  quoteLiteral(Certificates.shared().getServerKeyStore().toString()),
                  quoteLiteral(Certificates.shared().getTrustStore().toString()),
                  Certificates.PASSWORD);
    }
  }
}
