package dev.picket.production;

import static dev.picket.production.DeploymentFixture.SECRET;
import static dev.picket.production.DeploymentFixture.waitUntil;
import static dev.picket.production.DeploymentFixture.withSettings;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.CacheUnavailableException;
import dev.picket.RedisCredentialsSupplier;
import dev.picket.RedisCredentialsSupplier.Credentials;
import dev.picket.internal.cluster.RedisKeys;
import dev.picket.testkit.Certificates.Subject;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.SentinelGroup;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What managed services need: rotating credentials, and TLS to nodes announced by IP address. */
class ManagedRedisTest {
  /** The running tests, by the context class loader of their managers' threads. */
  private static final Map<ClassLoader, ManagedRedisTest> TESTS = new ConcurrentHashMap<>();

  @AutoClose private final DeploymentFixture fixture = new DeploymentFixture();
  @TempDir private Path directory;

  private final AtomicInteger closedSupplierCount = new AtomicInteger();
  private volatile RedisCredentialsSupplier supplier = () -> createCredentials(1);

  /** Delegates to the {@code supplier} of the test that opened its manager. */
  public static final class TestSupplier implements RedisCredentialsSupplier, AutoCloseable {
    private static ManagedRedisTest getTest() {
      return TESTS.get(Thread.currentThread().getContextClassLoader());
    }

    @Override
    public Credentials getCredentials() throws Exception {
      return getTest().supplier.getCredentials();
    }

    @Override
    public void close() {
      getTest().closedSupplierCount.incrementAndGet();
    }
  }

  /** A supplier whose constructor fails with a token in its message. */
  public static final class FailingSupplier implements RedisCredentialsSupplier {
    public FailingSupplier() {
      throw new IllegalStateException("rejected token " + SECRET);
    }

    @Override
    public Credentials getCredentials() {
      return createCredentials(1);
    }
  }

  @Test
  void failureOfSupplierConstructorOmitsItsMessage() {
    var redis = fixture.register(RedisServer.start());

    fixture
        .assertStartupFails(
            createSettings(
                redis.getUrl(), "redis.credentials-supplier=" + FailingSupplier.class.getName()))
        .contains("IllegalStateException")
        .doesNotContain(SECRET);
  }

  private static Credentials createCredentials(int version) {
    return new Credentials("picket", SECRET + version);
  }

  private static RedisServer.Builder withFirstToken() {
    return RedisServer.builder().user("picket", SECRET + 1);
  }

  private static Properties createSettings(String url, String... moreSettings) {
    return withSettings(Servers.redisAlone(url).settings(), moreSettings);
  }

  private Properties withSupplier(String url) {
    TESTS.put(fixture.getClassLoader(), this);
    fixture.register(() -> TESTS.remove(fixture.getClassLoader()));
    return createSettings(url, "redis.credentials-supplier=" + TestSupplier.class.getName());
  }

  /** Replaces the password and closes the connections, as a service does when a token expires. */
  private static void expireToken(RedisServer server, String user, int nextVersion) {
    server.execute("ACL", "SETUSER", user, "resetpass", ">" + SECRET + nextVersion);
    server.execute("CLIENT", "KILL", "USER", user);
  }

  /** Switches a symbolic link to a new directory, as Kubernetes updates a mounted secret. */
  private Path mountSecret(int version) throws IOException {
    Path data = Files.createDirectory(directory.resolve("version" + version));
    Files.writeString(data.resolve("password"), SECRET + version + "\n");
    Path link = Files.createSymbolicLink(directory.resolve("..data_tmp"), data);
    return Files.move(link, directory.resolve("..data"), ATOMIC_MOVE).resolve("password");
  }

  private void assertOutage(Cache<String, String> cache, String reason) {
    waitUntil(() -> assertThat(fixture.getLogLines()).anyMatch(line -> line.contains(reason)));
    assertThatThrownBy(() -> cache.put("rejected", "value"))
        .isInstanceOf(CacheUnavailableException.class);
  }

  @Test
  @RunsConcurrently
  void passwordFileIsReadAtEachConnection() throws IOException {
    var redis = fixture.register(withFirstToken().start());
    Path file = mountSecret(1);
    Properties settings =
        createSettings(
            "redis://picket@127.0.0.1:" + redis.getPort(), "redis.password-file=" + file);
    var a = fixture.openCache(settings);
    var b = fixture.openCache(settings);
    waitUntil(() -> a.put("before", "kept"));

    mountSecret(2);
    expireToken(redis, "picket", 2);
    SmokeScenario.assertCoherent(a, b);

    expireToken(redis, "picket", 3);
    assertOutage(a, "WRONGPASS");
    fixture.assertStartupFails(settings).contains("WRONGPASS", "picket.redis.password-file");

    Files.delete(file);
    assertOutage(a, "does not exist");
    fixture.assertStartupFails(settings).contains("picket.redis.password-file", "does not exist");

    mountSecret(3);
    SmokeScenario.assertCoherent(a, b);
    waitUntil(() -> assertThat(b.get("before")).isEqualTo("kept"));
  }

  @Test
  @RunsConcurrently
  void sentinelsAndDataNodesHaveSeparateSources() throws IOException {
    var group =
        fixture.register(
            SentinelGroup.start(withFirstToken(), RedisServer.builder().password(SECRET + 7)));
    var cache =
        fixture.openCache(
            withSettings(
                withSupplier(group.getUrl(0)), "redis.sentinel-password-file=" + mountSecret(7)));
    waitUntil(() -> cache.put("key", "before"));

    mountSecret(8);
    supplier = () -> createCredentials(2);
    group.getSentinels().forEach(sentinel -> expireToken(sentinel, "default", 8));
    expireToken(group.getPrimary(), "picket", 2);
    waitUntil(() -> cache.put("key", "after"));
  }

  @Test
  @RunsConcurrently
  void clusterNodesUseSupplier() {
    var cluster = fixture.register(RedisCluster.start(withFirstToken()));
    var cache = fixture.openCache(withSupplier(cluster.getUrl()));
    waitUntil(cache::clear);

    supplier = () -> createCredentials(2);
    cluster.getNodes().forEach(node -> expireToken(node, "picket", 2));
    waitUntil(cache::clear);
  }

  @Test
  @RunsConcurrently
  void connectionThatLosesItsPermissionsLogsInAgain() {
    var redis = fixture.register(withFirstToken().start());
    var cache = fixture.openCache(withSupplier("redis://127.0.0.1:" + redis.getPort()));
    waitUntil(() -> cache.put("key", "before"));

    redis.execute("ACL", "SETUSER", "next", "on", ">" + SECRET, "~*", "+@all");
    supplier = () -> new Credentials("next", SECRET);
    // Only the heartbeat's connection logs in as the new user; the idle one for scripts stays open.
    waitUntil(() -> {
      String.valueOf(redis.execute("CLIENT", "LIST"))
          .lines()
          .filter(client -> client.contains("user=picket") && client.contains("cmd=xread"))
          .forEach(client -> redis.execute("CLIENT", "KILL", "ID", client.split("[= ]", 3)[1]));
      assertThat((String) redis.execute("CLIENT", "LIST")).contains("user=next");
    });
    redis.execute("ACL", "SETUSER", "picket", "-@all");
    waitUntil(() -> cache.put("key", "after"));
  }

  @Test
  @RunsConcurrently
  void failingSupplierIsOutage() {
    var redis = fixture.register(withFirstToken().start());
    Properties settings = withSupplier("redis://127.0.0.1:" + redis.getPort());
    supplier =
        () -> {
          throw new IOException("Cannot parse " + SECRET);
        };
    var cache = fixture.openCache(settings);
    assertOutage(cache, "picket.redis.credentials-supplier threw java.io.IOException");

    supplier = () -> null;
    waitUntil(() ->
        assertThatThrownBy(() -> cache.put("key", "value")).hasMessageContaining("returned null"));

    supplier = () -> createCredentials(1);
    waitUntil(() -> cache.put("key", "value"));

    fixture
        .assertStartupFails(withSettings(settings, "redis.credentials-supplier=com.acme.Absent"))
        .contains("picket.redis.credentials-supplier", "com.acme.Absent");
  }

  @Test
  @RunsConcurrently
  void hangingCallIsOutageUntilLaterCallReturns() {
    var redis = fixture.register(withFirstToken().start());
    var cache = fixture.openCache(withSupplier("redis://127.0.0.1:" + redis.getPort()));
    waitUntil(() -> cache.put("key", "before"));

    var hangingCount = new AtomicInteger();
    supplier =
        () -> {
          hangingCount.incrementAndGet();
          try {
            new CountDownLatch(1).await();
            return createCredentials(1);
          } finally {
            hangingCount.decrementAndGet();
          }
        };
    expireToken(redis, "picket", 2);
    assertOutage(cache, "picket.redis.credentials-supplier timed out");

    supplier = () -> createCredentials(2);
    waitUntil(() -> cache.put("key", "after"));
    assertThat(hangingCount).hasPositiveValue();

    cache.getCacheManager().close();
    waitUntil(() -> assertThat(hangingCount).hasValue(0));
    assertThat(closedSupplierCount).hasValue(1);
  }

  @Test
  @RunsConcurrently
  void supplierThatAlwaysExceedsTimeoutYieldsConnections() {
    var redis = fixture.register(withFirstToken().start());
    var cache = fixture.openCache(withSupplier("redis://127.0.0.1:" + redis.getPort()));
    waitUntil(() -> cache.put("key", "before"));

    supplier =
        () -> {
          Thread.sleep(Duration.ofMillis(2500));
          return createCredentials(2);
        };
    expireToken(redis, "picket", 2);
    waitUntil(() -> cache.put("key", "after"));
  }

  @Test
  @RunsConcurrently
  void announcedClusterNodesAreVerifiedAgainstUrlHostName() {
    var cluster = fixture.register(RedisCluster.start(RedisServer.builder().tls()));
    Properties base = createSettings(cluster.getUrl());
    RedisServer announced =
        cluster.getInitialNode(
            RedisKeys.create(base.getProperty("picket.namespace"), 16).get(0).state);
    List<RedisServer> others =
        cluster.getNodes().stream().filter(node -> !node.equals(announced)).toList();
    String seed = "localhost:" + others.getFirst().getPort();
    Properties settings =
        TlsStoreSettings.withTrustStore(
            "redis", withSettings(base, "redis.url=rediss-cluster://" + seed));
    // The third node keeps the certificate that names its IP address. clear() needs all three.
    others.getFirst().setCertificate(Subject.LOCALHOST);

    announced.setCertificate(Subject.CLIENT);
    fixture
        .assertStartupFails(settings)
        .contains("127.0.0.1:" + announced.getPort(), "as localhost", "picket.redis.tls");

    announced.setCertificate(Subject.LOCALHOST);
    var cache = fixture.openCache(settings);
    waitUntil(cache::clear);
  }

  @Test
  @RunsConcurrently
  void announcedPrimaryIsVerifiedAgainstSentinelHostName() {
    var group =
        fixture.register(
            SentinelGroup.start(RedisServer.builder().tls(), RedisServer.builder().tls()));
    group.getPrimary().setCertificate(Subject.LOCALHOST);
    int port = group.getSentinels().getFirst().getPort();
    // The sentinels are reached by IP address, so only the host name in the URL can match.
    String url = "rediss-sentinel://127.0.0.1:%d%s/" + SentinelGroup.NAME;
    Properties settings = TlsStoreSettings.withTrustStore("redis", createSettings(group.getUrl(0)));

    fixture
        .assertStartupFails(withSettings(settings, "redis.url=" + url.formatted(port, "")))
        .contains("certificate names its address");
    var cache =
        fixture.openCache(
            withSettings(settings, "redis.url=" + url.formatted(port, ",localhost:" + port)));
    waitUntil(() -> cache.put("key", "value"));
  }

  @Test
  @RunsConcurrently
  void serverWithoutScriptingFailsStartup() {
    for (String command : List.of("EVAL", "EVALSHA")) {
      var redis =
          fixture.register(RedisServer.builder().config("rename-command", command, "").start());
      fixture
          .assertStartupFails(createSettings(redis.getUrl()))
          .contains("unknown command", "with Lua scripting");
    }
  }
}
