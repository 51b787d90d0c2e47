package dev.picket.production;

import static dev.picket.production.DeploymentFixture.SECRET;
import static dev.picket.production.DeploymentFixture.waitUntil;
import static dev.picket.production.DeploymentFixture.withSettings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.cluster.RedisKeys;
import dev.picket.testkit.FaultProxy;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.SentinelGroup;
import dev.picket.testkit.Servers;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Production configurations of Redis: credentials, TLS, sentinels or a cluster. */
class RedisTest {
  private static final String SPECIAL_CHARACTER_PASSWORD = SECRET + " @:/%+é";

  @AutoClose private final DeploymentFixture fixture = new DeploymentFixture();
  private final Properties baseSettings = Servers.shared().settings();

  private Properties withRedisUrl(String url, String... moreSettings) {
    return withSettings(withSettings(baseSettings, "redis.url=" + url), moreSettings);
  }

  private void runSmokeScenario(Properties settings) {
    SmokeScenario.runAllOperations(fixture.openCache(settings), fixture.openCache(settings));
  }

  private static RedisServer.Builder withDocumentedUser(String... moreRules) {
    Stream<String> rules =
        Stream.of(
                List.of("resetkeys", "resetchannels", "-@all"),
                List.of(DocumentedCommands.readAclRules()),
                List.of(moreRules))
            .flatMap(List::stream);
    return RedisServer.builder().user("picket", SECRET, rules.toArray(String[]::new));
  }

  /** Returns the state of a cluster's first partition. */
  private String getStateKey() {
    return getStateKey(16);
  }

  private String getStateKey(int partitionCount) {
    return RedisKeys.create(baseSettings.getProperty("picket.namespace"), partitionCount)
        .get(0)
        .state;
  }

  @Test
  @RunsConcurrently
  void passwordIsSentAndWrongCredentialsFailStartup() {
    var redis =
        fixture.register(RedisServer.builder().password(SPECIAL_CHARACTER_PASSWORD).start());
    runSmokeScenario(withRedisUrl(redis.getUrl()));

    String urlWithoutPassword = "redis://127.0.0.1:" + redis.getPort();
    fixture
        .assertStartupFails(withRedisUrl(urlWithoutPassword))
        .contains("NOAUTH", "picket.redis.password");
    fixture
        .assertStartupFails(withRedisUrl(urlWithoutPassword, "redis.password=" + SECRET))
        .contains("WRONGPASS", "picket.redis.password");
    fixture
        .assertStartupFails(withRedisUrl(redis.getUrl() + "/99"))
        .contains("DB index", "picket.redis.url");
  }

  @Test
  @RunsConcurrently
  void documentedAclIsSufficient() {
    var redis = fixture.register(withDocumentedUser().start());
    runSmokeScenario(withRedisUrl(redis.getUrl() + "/3"));

    assertThat(redis.getInfoField("db3")).startsWith("keys=");
    assertThat((List<?>) redis.execute("ACL", "LOG")).isEmpty();
    assertThat(redis.execute("ACL", "DRYRUN", "picket", "CONFIG", "GET", "dir")).isNotEqualTo("OK");
    assertThat(redis.execute("ACL", "DRYRUN", "picket", "FLUSHALL")).isNotEqualTo("OK");
  }

  @Test
  @RunsConcurrently
  void aclWithoutRequiredCommandFailsStartup() {
    var redis = fixture.register(withDocumentedUser("-xread", "-getex").start());
    fixture.assertStartupFails(withRedisUrl(redis.getUrl())).contains("GETEX, XREAD", "ACL");

    redis.execute("ACL", "SETUSER", "picket", "-info");
    fixture.assertStartupFails(withRedisUrl(redis.getUrl())).contains("'info'", "ACL");
  }

  @Test
  @RunsConcurrently
  void passwordInErrorReplyIsRedacted() {
    var redis =
        fixture.register(RedisServer.builder().config("rename-command", "AUTH", "").start());
    fixture
        .assertStartupFails(withRedisUrl(redis.getUrl(), "redis.password=" + SECRET))
        .contains("unknown command");
  }

  @Test
  @RunsConcurrently
  void maxClientsErrorIsTreatedAsOutage() {
    var redis = fixture.register(RedisServer.builder().config("maxclients", "1").start());
    var cache = fixture.openCache(withRedisUrl(redis.getUrl()));
    assertThatThrownBy(() -> cache.put("key", "value")).isInstanceOf(CacheException.class);

    redis.execute("CONFIG", "SET", "maxclients", "100");
    waitUntil(() -> cache.put("key", "value"));
  }

  @Test
  @RunsConcurrently
  void tlsVerifiesCertificateAndHost() {
    var redis = fixture.register(RedisServer.builder().tls().password(SECRET).start());
    runSmokeScenario(TlsStoreSettings.withTrustStore("redis", withRedisUrl(redis.getUrl())));

    fixture
        .assertStartupFails(
            TlsStoreSettings.withWrongTrustStore("redis", withRedisUrl(redis.getUrl())))
        .contains("certification path", "picket.redis.tls");
    fixture
        .assertStartupFails(
            TlsStoreSettings.withTrustStore(
                "redis", withRedisUrl(redis.getUrl().replace("127.0.0.1", "localhost"))))
        .contains("localhost", "certificate names its address");
  }

  @Test
  @RunsConcurrently
  void mutualTlsRequiresClientCertificate() {
    var redis = fixture.register(RedisServer.builder().mutualTls().start());
    runSmokeScenario(TlsStoreSettings.withMutualTls("redis", withRedisUrl(redis.getUrl())));

    // The server's alert races with its reset of the connection.
    for (int i = 0; i < 10; i++) {
      fixture
          .assertStartupFails(
              TlsStoreSettings.withTrustStore("redis", withRedisUrl(redis.getUrl())))
          .contains("picket.redis.tls");
    }
  }

  @Test
  @RunsConcurrently
  void followsSentinelFailoverFromKilledPrimary() {
    var group =
        fixture.register(
            SentinelGroup.start(
                withDocumentedUser().mutualTls(),
                RedisServer.builder().mutualTls().password(SPECIAL_CHARACTER_PASSWORD)));
    String hosts =
        "rediss-sentinel://picket:%s@%s/".formatted(SECRET, group.getSentinelAddresses());
    Properties settings =
        TlsStoreSettings.withMutualTls(
            "redis",
            withRedisUrl(
                hosts + SentinelGroup.NAME,
                "redis.sentinel-password=" + SPECIAL_CHARACTER_PASSWORD));
    var a = fixture.openCache(settings);
    var b = fixture.openCache(settings);
    SmokeScenario.runAllOperations(a, b);
    waitUntil(() -> a.put("before", "kept"));

    RedisServer formerPrimary = group.getPrimary();
    group.getSentinels().getFirst().kill();
    formerPrimary.kill();
    group.awaitFailoverFrom(formerPrimary);
    SmokeScenario.assertCoherent(a, b);
    waitUntil(() -> assertThat(b.get("before")).isEqualTo("kept"));
    SmokeScenario.runAllOperations(a, b);

    fixture
        .assertStartupFails(withSettings(settings, "redis.sentinel-password=" + SECRET))
        .contains("WRONGPASS", "picket.redis.sentinel-password");
    fixture
        .assertStartupFails(withSettings(settings, "redis.url=" + hosts + "other"))
        .contains("no master named 'other'");
  }

  @Test
  @RunsConcurrently
  void followsSentinelFailoverFromRunningPrimary() {
    var group = fixture.register(SentinelGroup.start());
    Properties settings =
        withRedisUrl("redis-sentinel://" + group.getSentinelAddresses() + "/" + SentinelGroup.NAME);
    var a = fixture.openCache(settings);
    var b = fixture.openCache(settings);
    SmokeScenario.assertCoherent(a, b);

    RedisServer promoted = group.failOver();
    waitUntil(() ->
        assertThat((String) promoted.execute("HGET", getStateKey(1), "server"))
            .contains(promoted.getInfoField("run_id")));
    SmokeScenario.runAllOperations(a, b);

    fixture
        .assertStartupFails(withRedisUrl(group.getSentinels().getFirst().getUrl()))
        .contains("use redis-sentinel://");
  }

  @Test
  @RunsConcurrently
  void skipsSentinelThatReportsKilledPrimary() {
    var staleGroup = fixture.register(SentinelGroup.start());
    var healthyGroup = fixture.register(SentinelGroup.start());
    // Without a quorum, the remaining sentinel keeps reporting the killed primary.
    staleGroup.getSentinels().subList(1, 3).forEach(RedisServer::kill);
    staleGroup.getPrimary().kill();

    var cache =
        fixture.openCache(
            withRedisUrl(
                "redis-sentinel://127.0.0.1:%d,%s/%s"
                    .formatted(
                        staleGroup.getSentinels().getFirst().getPort(),
                        healthyGroup.getSentinelAddresses(),
                        SentinelGroup.NAME)));
    waitUntil(() -> cache.put("key", "value"));
  }

  @Test
  @RunsConcurrently
  void followsClusterSlotMigration() {
    var cluster = fixture.register(RedisCluster.start(withDocumentedUser().mutualTls()));
    Properties settings =
        TlsStoreSettings.withMutualTls(
            "redis",
            withRedisUrl(
                "rediss-cluster://picket:%s@%s".formatted(SECRET, cluster.getAddresses())));
    var a = fixture.openCache(settings);
    var b = fixture.openCache(settings);
    SmokeScenario.runAllOperations(a, b);
    waitUntil(() -> a.put("before", "kept"));

    RedisServer from = cluster.getInitialNode(getStateKey());
    RedisServer to = findOtherNode(from, cluster);
    cluster.moveSlot(
        getStateKey(),
        from,
        to,
        () -> waitUntil(() -> assertThat(b.get("before")).isEqualTo("kept")));
    SmokeScenario.assertCoherent(a, b);
    waitUntil(() -> assertThat(b.get("before")).isEqualTo("kept"));
    SmokeScenario.runAllOperations(a, b);
    assertThat((String) to.execute("HGET", getStateKey(), "server"))
        .contains(to.getInfoField("run_id"));

    fixture
        .assertStartupFails(withSettings(settings, "redis.url=" + from.getUrl()))
        .contains("redis-cluster://");
  }

  @Test
  @RunsConcurrently
  void reconnectsToClusterWhenConfiguredNodesAreDown() {
    var cluster = fixture.register(RedisCluster.start());
    RedisServer owner = cluster.getInitialNode(getStateKey());
    var seedProxy = fixture.register(FaultProxy.to(findOtherNode(owner, cluster).getAddress()));
    var cache = fixture.openCache(withRedisUrl("redis-cluster://" + seedProxy.getHostAndPort()));
    waitUntil(() -> cache.put("key", "before"));

    seedProxy.cut();
    owner.execute("CLIENT", "KILL", "TYPE", "normal");
    waitUntil(() -> cache.put("key", "after"));
  }

  @Test
  @RunsConcurrently
  void skipsClusterNodeThatReportsKilledPrimary() {
    var staleCluster = fixture.register(RedisCluster.start());
    var healthyCluster = fixture.register(RedisCluster.start());
    RedisServer killedPrimary = staleCluster.getInitialNode(getStateKey());
    int stalePort = findOtherNode(killedPrimary, staleCluster).getPort();
    // It has no replica, so the other nodes of staleCluster keep reporting it for its slots.
    killedPrimary.kill();

    String url =
        "redis-cluster://127.0.0.1:%d,%s".formatted(stalePort, healthyCluster.getAddresses());
    var cache = fixture.openCache(withRedisUrl(url));
    waitUntil(() -> cache.put("key", "value"));
  }

  private static RedisServer findOtherNode(RedisServer node, RedisCluster cluster) {
    return cluster.getNodes().stream()
        .filter(other -> !other.equals(node))
        .findFirst()
        .orElseThrow();
  }
}
