package dev.picket.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.faults.FaultRunner.RunStatistics;
import dev.picket.testkit.CqlServer;
import dev.picket.testkit.RedisCluster;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.SentinelGroup;
import dev.picket.testkit.Servers;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Injects each fault once, except those that need a three-node CQL ring. */
class ShortFaultTest {
  @TempDir Path directory;

  @Test
  void guaranteesHoldOnSingleNodeServers() {
    runFaults(new Backend.DedicatedRedisAndCql(RedisServer.start(), CqlServer.start()));
  }

  @Test
  void guaranteesHoldUnderSentinel() {
    runFaults(new Backend.SentinelRedis(SentinelGroup.start()));
  }

  @Test
  void guaranteesHoldWithRedisAlone() {
    runFaults(new Backend.RedisAlone(RedisServer.start()));
  }

  @Test
  void guaranteesHoldWithRedisAloneUnderSentinel() {
    runFaults(new Backend.SentinelRedisAlone(SentinelGroup.start()));
  }

  @Test
  void guaranteesHoldUnderCluster() {
    runFaults(new Backend.Clustered(RedisCluster.startWithReplicas(), Servers.shared()), 16);
  }

  @Test
  void guaranteesHoldWithRedisAloneUnderCluster() {
    runFaults(new Backend.Clustered(RedisCluster.startWithReplicas(), Servers.redisAlone("")), 16);
  }

  private void runFaults(Backend backend) {
    runFaults(backend, 1);
  }

  private void runFaults(Backend backend, int partitionCount) {
    RunStatistics statistics =
        FaultRunner.runFaults(
            backend,
            partitionCount,
            Fault.listSupportedBy(backend),
            3000,
            directory,
            FaultRunner.SEED);

    IO.println(statistics);
    assertThat(statistics.linearizedCount()).isPositive();
    assertThat(statistics.writeCount()).isPositive();
    assertThat(statistics.inDoubtCount()).isPositive();
  }
}
