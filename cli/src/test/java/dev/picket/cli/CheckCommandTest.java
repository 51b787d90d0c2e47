package dev.picket.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCachingProvider;
import dev.picket.testkit.Certificates;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.SentinelGroup;
import dev.picket.testkit.Servers;
import dev.picket.testkit.support.Ports;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class CheckCommandTest {
  @TempDir Path directory;

  private CommandResult runCheck(Properties settings) throws IOException {
    String file = CommandResult.writeSettings(directory, settings).toString();
    return CommandResult.runCommand(new StringReader(""), List.of("-c", file, "check"));
  }

  private static Properties createSettings(String redisUrl) {
    return Servers.redisAlone(redisUrl).settings("check");
  }

  @Test
  void reportsTlsEvictionPolicyPermissionsAndLoginWithoutPassword() throws IOException {
    try (var redis =
        RedisServer.builder()
            .tls()
            .user("app", "s3cret", "-config")
            .maxMemory("64mb", "allkeys-lru")
            .start()) {
      Properties settings = createSettings(redis.getUrl());
      assertThat(runCheck(settings).assertExitCode(3).out())
          .contains("picket.redis.tls")
          .doesNotContain("s3cret");

      settings.setProperty(
          "picket.redis.tls.trust-store", Certificates.shared().getTrustStore().toString());
      settings.setProperty("picket.redis.tls.trust-store-password", Certificates.PASSWORD);
      assertThat(runCheck(settings).assertExitCode(0).out())
          .contains(
              "certificate valid until",
              "WARNING  eviction policy: allkeys-lru",
              "OK       permissions",
              "round trip: median")
          .doesNotContain("s3cret");
      assertThat(redis.execute("DBSIZE")).isEqualTo(0L);

      settings.setProperty("picket.redis.password", "wr0ng");
      assertThat(runCheck(settings).assertExitCode(3).out())
          .contains("WRONGPASS")
          .doesNotContain("wr0ng", "s3cret");
    }
    try (var redis = RedisServer.builder().user("app", "s3cret", "-zadd").start()) {
      assertThat(runCheck(createSettings(redis.getUrl())).assertExitCode(3).out())
          .containsPattern("ERROR +permissions: .*ZADD");
    }
  }

  @Test
  void checksEveryShardEvenIfConfigIsDenied() throws IOException {
    try (var cluster = RedisCluster.start()) {
      cluster
          .getPrimaries()
          .get(0)
          .execute("CONFIG", "SET", "cluster-require-full-coverage", "yes");
      cluster.getPrimaries().get(1).execute("ACL", "SETUSER", "default", "-config");
      cluster.getPrimaries().get(2).execute("CONFIG", "SET", "cluster-require-full-coverage", "no");

      String out = runCheck(createSettings(cluster.getUrl())).assertExitCode(3).out();

      assertThat(out)
          .contains(
              "ERROR    cluster-require-full-coverage: yes",
              "UNKNOWN  cluster-require-full-coverage",
              "OK       cluster-require-full-coverage: no");
      assertThat(out.lines().filter(line -> line.contains("OK       permissions")))
          .hasSameSizeAs(cluster.getPrimaries());
    }
  }

  @Test
  void checksScyllaAndCreatesNoKeyspace() throws IOException {
    Properties settings = Servers.shared().settings("check-" + UUID.randomUUID());
    new PicketCachingProvider().getCacheManager(null, null, settings).close();
    assertThat(runCheck(settings).assertExitCode(0).out())
        .contains(
            "mode: rows in Scylla",
            "picket_control are purged by age",
            "both tables can be read and modified",
            "WARNING  replication: 1 replicas",
            "version: release 5");

    settings.setProperty("picket.scylla.keyspace", "picket_never_created");
    settings.setProperty("picket.scylla.replication-factor", "3");
    assertThat(runCheck(settings).assertExitCode(3).out())
        .contains("ERROR    replication", "tables do not exist");
    try (var cql = Servers.shared().openCql()) {
      assertThat(
              cql.execute(
                  "SELECT * FROM system_schema.keyspaces WHERE keyspace_name = 'picket_never_created'"))
          .isEmpty();
    }
  }

  @Test
  void checksSentinelsFromHoconFile() throws IOException {
    try (var group = SentinelGroup.start()) {
      String text = "picket { namespace = check, redis.url = \"%s\" }".formatted(group.getUrl(0));
      String file = Files.writeString(directory.resolve("picket.conf"), text).toString();

      var result = CommandResult.runCommand(new StringReader(""), List.of("check", "-c", file));

      assertThat(result.assertExitCode(0).out())
          .contains("sentinels: 3 known", "OK       replication: a primary with 1");
    }
  }

  @Test
  void reportsUnreachableServers() throws IOException {
    Properties settings = createSettings("redis://127.0.0.1:" + Ports.reserve());
    settings.setProperty("picket.scylla.contact-points", "127.0.0.1:" + Ports.reserve());

    assertThat(
            runCheck(settings)
                .assertExitCode(3)
                .out()
                .lines()
                .filter(line -> line.contains("ERROR    connection")))
        .hasSize(2);
  }
}
