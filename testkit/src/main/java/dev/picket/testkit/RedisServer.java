package dev.picket.testkit;

import static dev.picket.testkit.support.Polling.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.picket.testkit.support.Ports;
import dev.picket.testkit.support.UncheckedIo;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.SslVerifyMode;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.SafeEncoder;

/** A real {@code redis-server} from the PATH, owned by a test. */
public final class RedisServer extends Subprocess {
  /** The test kit's own user, to which the ACL rules that a test sets do not apply. */
  static final Credentials ADMIN = new Credentials("testkit", "testkit-admin");

  private static final Pattern COMMAND_STATS_PATTERN =
      Pattern.compile("cmdstat_([^:]+):calls=(\\d+)");

  private final int port = Ports.reserve();
  private final TransportSecurity transport;
  private final @Nullable Credentials credentials;
  private final List<String> command = new ArrayList<>(List.of("redis-server"));
  private @Nullable Connection admin;

  private RedisServer(Builder builder) {
    super("redis-server");
    transport = builder.transport;
    credentials = builder.credentials;
    String config = buildBaseConfig() + String.join("\n", builder.lines) + "\n";
    command.add(UncheckedIo.writeFile(directory.resolve("redis.conf"), config).toString());
    command.addAll(builder.flags);
  }

  /** Starts a server with no password, no TLS and no automatic snapshots. */
  public static RedisServer start() {
    return builder().start();
  }

  public static Builder builder() {
    return new Builder();
  }

  public InetSocketAddress getAddress() {
    return new InetSocketAddress(Ports.LOOPBACK, port);
  }

  public int getPort() {
    return port;
  }

  /** Returns a {@code redis://} or {@code rediss://} URL, with the credentials if there are any. */
  public String getUrl() {
    String scheme = transport == TransportSecurity.PLAIN ? "redis://" : "rediss://";
    String user =
        credentials == null
            ? ""
            : encodeUserInfo(credentials.user())
                + ":"
                + encodeUserInfo(credentials.password())
                + "@";
    return scheme + user + Ports.formatAddress(getAddress());
  }

  /**
   * Runs a command with all permissions. The reply is a String, a Long, a List of these, or null.
   */
  public synchronized @Nullable Object execute(String name, String... arguments) {
    if (admin != null) {
      try {
        return sendCommand(name, arguments);
      } catch (JedisConnectionException e) {
        // Retries once: sentinels close a server's idle connections when they change its role.
        if (e.getCause() instanceof SocketTimeoutException) {
          throw e;
        }
      }
    }
    return sendCommand(name, arguments);
  }

  /**
   * Returns one field of {@code INFO}, such as {@code used_memory} or {@code role}; empty if
   * absent.
   */
  public String getInfoField(String field) {
    return String.valueOf(execute("INFO", "everything"))
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse("");
  }

  /**
   * Returns the number of calls since start-up, by lower-case command name. Includes commands
   * inside scripts, and excludes {@code INFO}, which reads the counts.
   */
  public Map<String, Long> getCommandCounts() {
    var counts = new TreeMap<String, Long>();
    COMMAND_STATS_PATTERN
        .matcher(String.valueOf(execute("INFO", "commandstats")))
        .results()
        .forEach(calls -> counts.put(calls.group(1), Long.parseLong(calls.group(2))));
    counts.remove("info");
    return counts;
  }

  /** Returns the sum of {@link #getCommandCounts}. */
  public long getCommandCount() {
    return getCommandCounts().values().stream().mapToLong(Long::longValue).sum();
  }

  /** Presents another certificate to new connections, until the next {@link #restart}. */
  public void setCertificate(Certificates.Subject subject) {
    String pem = Certificates.shared().getPem(subject).toString();
    execute("CONFIG", "SET", "tls-cert-file", pem, "tls-key-file", pem);
  }

  /** Saves the state that every later {@link #restart} restores. */
  public void snapshot() {
    execute("SAVE");
  }

  /**
   * Copies the current keys, and returns a task that rolls the server back to them. Connections
   * stay open and the server keeps its run id, as in a failover to a lagging replica behind a
   * proxy.
   */
  public Runnable prepareRollback() {
    String copyKeys =
        """
        redis.call('SELECT', ARGV[2])
        redis.call('FLUSHDB')
        redis.call('SELECT', ARGV[1])
        for _, key in ipairs(redis.call('KEYS', '*')) do
          redis.call('COPY', key, key, 'DB', ARGV[2])
        end
        """;
    execute("EVAL", copyKeys, "0", "0", "1");
    return () -> execute("EVAL", copyKeys, "0", "1", "0");
  }

  /**
   * Kills the server if it is running, and starts it on the same port: with its last snapshot, or
   * empty if it has none.
   */
  public void restart() {
    kill();
    launchAndAwaitReady();
  }

  /** Waits until this replica has synchronized with its primary. */
  public void awaitReplication() {
    await("replication").until(() -> getInfoField("master_link_status").equals("up"));
  }

  @Override
  public void kill() {
    super.kill();
    disconnect();
  }

  private void launchAndAwaitReady() {
    launchServer(command);
    awaitReady(this::respondsToPing);
  }

  private boolean respondsToPing() {
    try {
      return "PONG".equals(execute("PING"));
    } catch (JedisException _) {
      return false;
    }
  }

  private @Nullable Object sendCommand(String name, String[] arguments) {
    try {
      if (admin == null) {
        admin = connect();
      }
      admin.sendCommand(() -> SafeEncoder.encode(name), arguments);
      return SafeEncoder.encodeObject(admin.getOne());
    } catch (JedisConnectionException e) {
      disconnect();
      throw e;
    }
  }

  private Connection connect() {
    var config =
        DefaultJedisClientConfig.builder()
            .protocol(RedisProtocol.RESP2)
            .timeoutMillis(30_000)
            .user(ADMIN.user())
            .password(ADMIN.password());
    if (transport != TransportSecurity.PLAIN) {
      char[] password = Certificates.PASSWORD.toCharArray();
      config.sslOptions(
          SslOptions.builder()
              // After setCertificate, the certificate may not name the address.
              .sslVerifyMode(SslVerifyMode.CA)
              .truststore(Certificates.shared().getTrustStore().toFile(), password)
              .keystore(Certificates.shared().getClientKeyStore().toFile(), password)
              .build());
    }
    return new Connection(new HostAndPort(Ports.LOOPBACK.getHostAddress(), port), config.build());
  }

  private synchronized void disconnect() {
    Connection closing = admin;
    admin = null;
    if (closing != null) {
      UncheckedIo.run(closing::forceDisconnect);
    }
  }

  private String buildBaseConfig() {
    String common =
        """
        bind 127.0.0.1
        save ""
        repl-diskless-sync-delay 0
        user %1$s on >%2$s ~* &* +@all
        masteruser %1$s
        masterauth %2$s
        """
            .formatted(ADMIN.user(), ADMIN.password());
    if (transport == TransportSecurity.PLAIN) {
      return common + "port " + port + "\n";
    }
    return common
        + """
        port 0
        tls-port %1$d
        tls-cert-file %2$s
        tls-key-file %2$s
        tls-ca-cert-file %3$s
        tls-auth-clients %4$s
        tls-replication yes
        tls-cluster yes
        """
            .formatted(
                port,
                quoteConfigArgument(
                    Certificates.shared()
                        .getPem(Certificates.Subject.LOOPBACK_ADDRESSES)
                        .toString()),
                quoteConfigArgument(Certificates.shared().getTrustedPem().toString()),
                transport == TransportSecurity.MUTUAL_TLS ? "yes" : "no");
  }

  private static String quoteConfigArgument(String argument) {
    return '"' + HexFormat.of().withPrefix("\\x").formatHex(argument.getBytes(UTF_8)) + '"';
  }

  private static String encodeUserInfo(String userInfo) {
    return URLEncoder.encode(userInfo, UTF_8).replace("+", "%20");
  }

  /** The options of a server. A builder can start any number of them. */
  public static final class Builder {
    private final List<String> lines = new ArrayList<>();
    private final List<String> flags = new ArrayList<>();
    private TransportSecurity transport = TransportSecurity.PLAIN;
    private @Nullable Credentials credentials;

    private Builder() {}

    /** Requires {@code password} for the default user. */
    public Builder password(String password) {
      credentials = new Credentials("", password);
      return config("requirepass", password);
    }

    /**
     * Disables the default user, and adds {@code user} with all permissions except those that the
     * ACL {@code rules}, such as {@code -config}, remove.
     */
    public Builder user(String user, String password, String... rules) {
      credentials = new Credentials(user, password);
      var directiveArguments =
          new ArrayList<>(List.of(user, "on", ">" + password, "~*", "&*", "+@all"));
      directiveArguments.addAll(List.of(rules));
      return config("user", "default", "off")
          .config("user", directiveArguments.toArray(String[]::new));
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
     * Sets a {@code limit} such as {@code 4mb}, and an eviction {@code policy} such as {@code
     * noeviction}.
     */
    public Builder maxMemory(String limit, String policy) {
      return config("maxmemory", limit).config("maxmemory-policy", policy);
    }

    public Builder replicaOf(RedisServer primary) {
      return config("replicaof", "127.0.0.1", Integer.toString(primary.port));
    }

    /** Adds any line of {@code redis.conf}. */
    public Builder config(String directive, String... directiveArguments) {
      lines.add(
          directive
              + " "
              + Arrays.stream(directiveArguments)
                  .map(RedisServer::quoteConfigArgument)
                  .collect(joining(" ")));
      return this;
    }

    /** Starts the server, and returns once it responds to {@code PING}. */
    public RedisServer start() {
      var server = new RedisServer(this);
      server.launchAndAwaitReady();
      return server;
    }

    Builder sentinel() {
      flags.add("--sentinel");
      return this;
    }

    Builder copy() {
      var copy = new Builder();
      copy.lines.addAll(lines);
      copy.flags.addAll(flags);
      copy.transport = transport;
      copy.credentials = credentials;
      return copy;
    }
  }
}
