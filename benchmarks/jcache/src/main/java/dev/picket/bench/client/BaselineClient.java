package dev.picket.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.data.ByteUtils;
import dev.picket.bench.workload.Preconditions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.RedisClient;

/**
 * The network baseline's client: a Jedis pool, and the CQL driver on a table with Picket's schema.
 */
public final class BaselineClient implements AutoCloseable {
  private static final String TABLE = "picket_baseline.baseline_entries";
  private static final String ROW_CONDITION =
      "namespace = ? AND cache = ? AND bucket = ? AND digest = ?";
  private static final int TTL_SECONDS = 3660;

  private static @Nullable BaselineClient instance;

  private final String namespace;
  private final String prefix;
  private final RedisClient redis;
  private final CqlSession cql;
  private final String scriptSha;
  private final PreparedStatement select;
  private final PreparedStatement update;
  private final PreparedStatement delete;

  BaselineClient(Endpoints endpoints) {
    namespace = endpoints.get(WorkerEnvironment.NAMESPACE);
    prefix = "baseline:{" + namespace + "}:";
    redis = connectRedis(endpoints);
    scriptSha = loadScript(redis, "baseline.lua");
    cql =
        CqlSession.builder()
            .withConfigLoader(
                DriverConfigLoader.programmaticBuilder()
                    .withStringList(
                        DefaultDriverOption.CONTACT_POINTS,
                        List.of(endpoints.get(WorkerEnvironment.CQL)))
                    .withString(DefaultDriverOption.PROTOCOL_VERSION, "V4")
                    .withString(DefaultDriverOption.REQUEST_CONSISTENCY, "LOCAL_QUORUM")
                    .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Duration.ofSeconds(30))
                    .withInt(DefaultDriverOption.NETTY_IO_SIZE, 2)
                    .withBoolean(DefaultDriverOption.NETTY_DAEMON, true)
                    .build())
            .withLocalDatacenter(endpoints.get(WorkerEnvironment.DATACENTER))
            .build();
    cql.execute(
        "CREATE KEYSPACE IF NOT EXISTS picket_baseline WITH replication ="
            + " {'class': 'NetworkTopologyStrategy', 'replication_factor': 1}");
    cql.execute(
        "CREATE TABLE IF NOT EXISTS "
            + TABLE
            + " (namespace text, cache text, bucket int, digest blob, key blob, entry blob,"
            + " PRIMARY KEY ((namespace, cache, bucket), digest))");
    select = cql.prepare("SELECT entry FROM " + TABLE + " WHERE " + ROW_CONDITION);
    delete = cql.prepare("DELETE FROM " + TABLE + " USING TIMESTAMP ? WHERE " + ROW_CONDITION);
    update =
        cql.prepare(
            "UPDATE "
                + TABLE
                + " USING TIMESTAMP ? AND TTL ? SET key = ?, entry = ? WHERE "
                + ROW_CONDITION);
  }

  public static synchronized BaselineClient getInstance() {
    if (instance == null) {
      instance = new BaselineClient(Endpoints.DEFAULT);
    }
    return instance;
  }

  static RedisClient connectRedis(Endpoints endpoints) {
    var pool = new ConnectionPoolConfig();
    pool.setMaxTotal(32);
    pool.setMaxIdle(32);
    URI uri = URI.create(endpoints.get(WorkerEnvironment.REDIS));
    return RedisClient.builder().hostAndPort(uri.getHost(), uri.getPort()).poolConfig(pool).build();
  }

  /** Returns the SHA-1 digest of the script in the resource {@code name}. */
  static String loadScript(RedisClient redis, String name) {
    try (InputStream lua = requireNonNull(BaselineClient.class.getResourceAsStream(name))) {
      return redis.scriptLoad(new String(lua.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    redis.close();
    cql.close();
  }

  public Batch createBatch(String cacheName, List<Object> keys) {
    return new Batch(cacheName, keys);
  }

  /**
   * The calls for a list of keys. Each runs one script, or one concurrent CQL statement per key.
   */
  public final class Batch {
    private final String cacheName;
    private final List<byte[]> keys = new ArrayList<>();
    private final List<byte[]> digests = new ArrayList<>();
    private final List<String> redisKeys = new ArrayList<>();

    private Batch(String cacheName, List<Object> objects) {
      this.cacheName = cacheName;
      redisKeys.add(prefix + "state");
      redisKeys.add(prefix + "log");
      for (Object object : objects) {
        keys.add(object.toString().getBytes(UTF_8));
        digests.add(sha256(keys.getLast()));
        redisKeys.add(prefix + Base64.getEncoder().encodeToString(digests.getLast()) + cacheName);
      }
    }

    public void getFences() {
      runScript("fence");
    }

    public long lock() {
      return (Long) runScript("lock");
    }

    public void revoke() {
      runScript("revoke");
    }

    public long lockAndRevoke() {
      return (Long) runScript("overwrite");
    }

    public void unlock() {
      runScript("unlock");
    }

    public void writeRows(List<Object> values, long token) {
      executeStatements(i ->
          update.bind(
              token,
              TTL_SECONDS,
              ByteBuffer.wrap(keys.get(i)),
              ByteBuffer.wrap(CompactSerialization.encode(values.get(i))),
              namespace,
              cacheName,
              getBucket(i),
              ByteBuffer.wrap(digests.get(i))));
    }

    void deleteRows(long token) {
      executeStatements(i ->
          delete.bind(token, namespace, cacheName, getBucket(i), ByteBuffer.wrap(digests.get(i))));
    }

    public List<Object> readRows() {
      List<Object> values = findRows();
      Preconditions.requireHit(values.size() == keys.size() ? values : null);
      return values;
    }

    /** Returns the values of the rows that exist. */
    List<Object> findRows() {
      List<Object> values = new ArrayList<>(keys.size());
      for (AsyncResultSet result :
          executeStatements(i ->
              select.bind(namespace, cacheName, getBucket(i), ByteBuffer.wrap(digests.get(i))))) {
        if (result.one() instanceof Row row) {
          values.add(
              CompactSerialization.decode(
                  ByteUtils.getArray(Preconditions.requireHit(row.getBytesUnsafe(0)))));
        }
      }
      return values;
    }

    private Object runScript(String step) {
      return redis.evalsha(scriptSha, redisKeys, List.of(step));
    }

    private List<AsyncResultSet> executeStatements(IntFunction<BoundStatement> statement) {
      List<CompletableFuture<AsyncResultSet>> futures = new ArrayList<>(keys.size());
      for (int i = 0; i < keys.size(); i++) {
        futures.add(cql.executeAsync(statement.apply(i)).toCompletableFuture());
      }
      return futures.stream().map(CompletableFuture::join).toList();
    }

    private int getBucket(int i) {
      return ByteBuffer.wrap(digests.get(i)).getShort() & 1023;
    }
  }

  private static byte[] sha256(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
