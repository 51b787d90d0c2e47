package dev.picket.production;

import static dev.picket.production.DeploymentFixture.SECRET;
import static dev.picket.production.DeploymentFixture.waitUntil;
import static dev.picket.production.DeploymentFixture.withSettings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.servererrors.OverloadedException;
import dev.picket.PicketCache;
import dev.picket.testkit.CqlServer;
import dev.picket.testkit.FaultProxy;
import dev.picket.testkit.Servers;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Production configurations of the CQL server (Cassandra): logins, permissions and mutual TLS. */
class ScyllaTest {
  @AutoClose private static CqlServer server;
  @AutoClose private static CqlSession admin;

  @AutoClose private final DeploymentFixture fixture = new DeploymentFixture();

  /** The settings of a user with all permissions. */
  private final Properties ownerSettings =
      TlsStoreSettings.withMutualTls("scylla", createSettingsWithoutCertificates(server));

  /** The settings of the user that docs/production.md creates. */
  private final Properties restrictedSettings =
      withSettings(ownerSettings, "scylla.username=picket", "scylla.keyspace=picket");

  @BeforeAll
  static void startServer() {
    server =
        CqlServer.builder()
            .periodicSync()
            .mutualTls()
            .user("owner", SECRET)
            .config("authorizer", "CassandraAuthorizer")
            .config("credentials_validity", "0ms")
            .config("permissions_validity", "0ms")
            .start();
    admin = server.openSuperuserSession();
    admin.execute("GRANT ALL ON ALL KEYSPACES TO owner");
    DocumentedCommands.readCqlStatements(CqlServer.DATACENTER).forEach(admin::execute);
  }

  private static Properties createSettingsWithoutCertificates(CqlServer cql) {
    return withSettings(
        Servers.shared().settings(),
        "scylla.contact-points=" + cql.getContactPoint(),
        "scylla.local-datacenter=" + CqlServer.DATACENTER,
        "scylla.username=owner",
        "scylla.password=" + SECRET,
        "scylla.tls.enabled=on",
        // Under load, a timeout would make a rejected login look like an outage.
        "scylla.driver.advanced.connection.init-query-timeout=60s");
  }

  private static void createUser(String name, String... permissions) {
    admin.execute("CREATE ROLE %s WITH LOGIN = true AND PASSWORD = '%s'".formatted(name, SECRET));
    for (String permission : permissions) {
      admin.execute("GRANT %s ON KEYSPACE picket TO %s".formatted(permission, name));
    }
  }

  @Test
  @RunsConcurrently
  void documentedSchemaNeedsNoCreatePermission() {
    SmokeScenario.runAllOperations(
        fixture.openCache(restrictedSettings), fixture.openCache(restrictedSettings));

    fixture
        .assertStartupFails(withSettings(restrictedSettings, "scylla.keyspace=absent"))
        .contains("no CREATE permission", "Create the schema beforehand");
  }

  @Test
  @RunsConcurrently
  void instancesCreateDocumentedSchemaConcurrently() throws Exception {
    Properties settings = withSettings(ownerSettings, "scylla.keyspace=together");
    Callable<PicketCache<String, String>> open = () -> fixture.openCache(settings);
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<PicketCache<String, String>>> opened =
          threads.invokeAll(List.of(open, open, open, open));
      for (var other : opened) {
        SmokeScenario.assertCoherent(opened.getFirst().get(), other.get());
      }
    }
    assertThat(describeSchema("together")).isNotEmpty().isEqualTo(describeSchema("picket"));
  }

  private static List<String> describeSchema(String keyspace) {
    return Stream.of(
            "SELECT table_name, column_name, kind, position, type FROM system_schema.columns",
            "SELECT table_name, gc_grace_seconds, compaction, compression FROM system_schema.tables",
            "SELECT replication FROM system_schema.keyspaces")
        .flatMap(
            query -> admin.execute(query + " WHERE keyspace_name = ?", keyspace).all().stream())
        .map(Row::getFormattedContents)
        .toList();
  }

  @Test
  @RunsConcurrently
  void keyspaceIsCreatedInLocalDatacenterOnly() {
    fixture.openManager(
        withSettings(
            ownerSettings,
            "scylla.keyspace=local_only",
            "scylla.driver.advanced.request-tracker.classes.0=RequestLogger",
            "scylla.driver.advanced.request-tracker.logs.success.enabled=true"));

    assertThat(fixture.getLogLines())
        .anyMatch(line ->
            line.contains("CREATE KEYSPACE")
                && line.contains("'%s': 1".formatted(CqlServer.DATACENTER)))
        .noneMatch(line -> line.contains("ALTER TABLE"));
  }

  /** The test server emulates the option's schema in this keyspace. */
  @Test
  @RunsConcurrently
  void repairModeOfExistingTablesIsReplacedOrReported() {
    Properties settings = withSettings(ownerSettings, "scylla.keyspace=tombstone_gc");
    fixture.openManager(settings).close();
    for (String table : List.of("picket_control", "picket_entries")) {
      admin.execute(
          "ALTER TABLE tombstone_gc.%s WITH tombstone_gc = {'mode': 'repair'}".formatted(table));
    }
    createUser("unprivileged");
    admin.execute("GRANT SELECT ON KEYSPACE tombstone_gc TO unprivileged");
    admin.execute("GRANT MODIFY ON KEYSPACE tombstone_gc TO unprivileged");

    var cache = fixture.openCache(withSettings(settings, "scylla.username=unprivileged"));
    waitUntil(() -> cache.put("key", "value"));
    assertThat(fixture.getLogLines())
        .anyMatch(line ->
            line.contains(
                "ALTER TABLE \"tombstone_gc\".picket_control WITH tombstone_gc = {'mode': 'timeout'}"));

    fixture.openManager(settings);
    assertThat(
            admin.execute(
                "SELECT comment FROM system_schema.tables WHERE keyspace_name = 'tombstone_gc'"))
        .extracting(row -> row.getString(0))
        .containsExactly("timeout", "timeout");
  }

  @Test
  @RunsConcurrently
  void droppedSchemaIsRecreated() {
    Properties settings = withSettings(ownerSettings, "scylla.keyspace=lost");
    var a = fixture.openCache(settings);
    var b = fixture.openCache(settings);
    SmokeScenario.assertCoherent(a, b);

    admin.execute("DROP KEYSPACE lost");
    SmokeScenario.assertCoherent(a, b);
  }

  @Test
  @RunsConcurrently
  void wrongCredentialsFailStartup() {
    fixture
        .assertStartupFails(withSettings(restrictedSettings, "scylla.password=not-" + SECRET))
        .contains("incorrect", "picket.scylla.password");

    Properties anonymous = withSettings(restrictedSettings);
    anonymous.keySet().removeAll(List.of("picket.scylla.username", "picket.scylla.password"));
    fixture
        .assertStartupFails(anonymous)
        .contains("requires authentication", "picket.scylla.username");
  }

  @Test
  @RunsConcurrently
  void missingPermissionFailsStartup() {
    createUser("reader", "SELECT");
    fixture
        .assertStartupFails(withSettings(restrictedSettings, "scylla.username=reader"))
        .contains("no MODIFY permission");
    createUser("writer", "MODIFY");
    fixture
        .assertStartupFails(withSettings(restrictedSettings, "scylla.username=writer"))
        .contains("no SELECT permission");
  }

  @Test
  @RunsConcurrently
  void wrongCertificatesFailStartup() {
    fixture
        .assertStartupFails(TlsStoreSettings.withWrongTrustStore("scylla", restrictedSettings))
        .contains("certification path", "picket.scylla.tls");
    fixture
        .assertStartupFails(
            withSettings(
                restrictedSettings,
                "scylla.contact-points=localhost:" + server.getAddress().getPort()))
        .contains("localhost", "certificate names its address");
    // The server's alert races with its reset of the connection.
    for (int i = 0; i < 5; i++) {
      fixture
          .assertStartupFails(
              TlsStoreSettings.withTrustStore("scylla", createSettingsWithoutCertificates(server)))
          .contains("picket.scylla.tls");
    }
  }

  @Test
  @RunsConcurrently
  void invalidTopologyFailsStartup() {
    fixture
        .assertStartupFails(
            withSettings(ownerSettings, "scylla.keyspace=triple", "scylla.replication-factor=3"))
        .contains("picket.scylla.replication-factor is 3", "has 1 node");
    admin.execute(
        "CREATE KEYSPACE triple WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 3}");
    fixture
        .assertStartupFails(withSettings(ownerSettings, "scylla.keyspace=triple"))
        .contains("no quorum");
    fixture
        .assertStartupFails(withSettings(restrictedSettings, "scylla.local-datacenter=elsewhere"))
        .contains("picket.scylla.local-datacenter is 'elsewhere'");
  }

  @Test
  @RunsConcurrently
  void rejectedLoginAfterOutageIsNotLoggedRepeatedly() throws InterruptedException {
    createUser("rotated", "SELECT", "MODIFY");
    var proxy = fixture.register(FaultProxy.to(server.getAddress()));
    var cache =
        fixture.openCache(
            withSettings(
                restrictedSettings,
                "scylla.username=rotated",
                "scylla.contact-points=" + proxy.getHostAndPort()));
    waitUntil(() -> cache.put("key", "value"));

    // Cassandra allows one password change per five seconds.
    Awaitility.await()
        .atMost(1, TimeUnit.MINUTES)
        .ignoreException(OverloadedException.class)
        .untilAsserted(() -> admin.execute("ALTER ROLE rotated WITH PASSWORD = 'changed'"));
    proxy.resetConnections();
    waitUntil(() ->
        assertThat(fixture.getLogLines())
            .anyMatch(line -> line.contains("picket.scylla.password")));
    assertThatThrownBy(() -> cache.put("key", "value"))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("picket.scylla.password");
    int lineCount = fixture.getLogLines().size();
    Thread.sleep(3000);
    assertThat(fixture.getLogLines()).hasSize(lineCount);
  }

  @Test
  @RunsConcurrently
  void driverSettingsAreApplied() {
    var proxy = fixture.register(FaultProxy.to(server.getAddress()));
    Properties settings =
        withSettings(
            restrictedSettings,
            "scylla.contact-points=" + proxy.getHostAndPort(),
            "scylla.driver.advanced.connection.pool.local.size=3",
            "scylla.driver.advanced.request-tracker.classes.0=RequestLogger",
            "scylla.driver.advanced.request-tracker.logs.success.enabled=true");
    // The datacenter is inferred from the contact points.
    settings.remove("picket.scylla.local-datacenter");
    fixture.openManager(settings);

    // One more than the pool, for the driver's control connection.
    waitUntil(() -> assertThat(proxy.getConnectionCount()).isEqualTo(4));
    assertThat(fixture.getLogLines())
        .anyMatch(line -> line.contains("Success") && line.contains("picket_control"));
    fixture
        .assertStartupFails(
            withSettings(
                restrictedSettings,
                "scylla.driver.advanced.reconnection-policy.class=NoSuchPolicy"))
        .contains("NoSuchPolicy", "picket.scylla.driver");
  }

  @Test
  @RunsConcurrently
  void readsContinueAfterEmptyPages() {
    Properties settings = withSettings(ownerSettings, "scylla.keyspace=" + CqlServer.EMPTY_PAGES);
    var a = fixture.openCache(settings);
    var b = fixture.openCache(settings);
    SmokeScenario.runAllOperations(a, b);

    Map<String, String> entries =
        IntStream.range(0, 50).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "v" + i));
    waitUntil(() -> a.putAll(entries));
    waitUntil(() -> assertThat(b.getAll(entries.keySet())).isEqualTo(entries));
    assertThat(b).extracting(entry -> entry.getKey()).containsAll(entries.keySet());

    var query = admin.prepare("SELECT key FROM " + CqlServer.EMPTY_PAGES + ".picket_entries");
    var first = admin.executeAsync(query.bind()).toCompletableFuture().join();
    assertThat(first.remaining()).isZero();
    assertThat(first.hasMorePages()).isTrue();
  }

  @Test
  @RunsConcurrently
  @EnabledIfSystemProperty(named = "slow", matches = "true")
  void tlsWorksWithoutClientCertificate() {
    var tlsServer =
        fixture.register(CqlServer.builder().periodicSync().tls().user("owner", SECRET).start());
    Properties settings =
        TlsStoreSettings.withTrustStore("scylla", createSettingsWithoutCertificates(tlsServer));
    SmokeScenario.runAllOperations(fixture.openCache(settings), fixture.openCache(settings));
  }
}
