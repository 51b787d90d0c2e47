package dev.picket.bench;

import dev.picket.bench.client.HazelcastSetup;
import dev.picket.bench.client.Provider;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.CqlServer;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.Servers;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Starts each server when a provider first needs it. All stop when this JVM exits, at the latest.
 */
final class BackendServers {
  private final Map<WorkerEnvironment, String> addresses = new EnumMap<>(WorkerEnvironment.class);
  private @Nullable ChildJvm hazelcastMember;

  BackendServers() {
    if (areExternal()) {
      Servers external = Servers.shared();
      addresses.put(WorkerEnvironment.REDIS, external.redisUrl());
      addresses.put(WorkerEnvironment.CQL, external.contactPoints());
      addresses.put(WorkerEnvironment.DATACENTER, external.datacenter());
    }
  }

  static boolean areExternal() {
    return System.getenv("PICKET_TEST_REDIS_URL") != null
        || System.getenv("PICKET_TEST_CQL") != null;
  }

  boolean hasCql() {
    return addresses.containsKey(WorkerEnvironment.CQL);
  }

  /**
   * Starts the servers that {@code provider} needs, and stops the Hazelcast member if it is unused.
   */
  Map<WorkerEnvironment, String> prepareServers(Provider provider) {
    if (provider == Provider.HAZELCAST && hazelcastMember == null) {
      hazelcastMember =
          ChildJvm.of(HazelcastSetup.class)
              .jvmOptions(WorkerLauncher.JVM_OPTIONS.toArray(String[]::new))
              .jvmOptions(HazelcastSetup.JVM_OPTIONS.toArray(String[]::new))
              .start();
      addresses.put(WorkerEnvironment.HAZELCAST, hazelcastMember.receive(Duration.ofMinutes(3)));
    } else if (provider != Provider.HAZELCAST && hazelcastMember != null) {
      hazelcastMember.close();
      hazelcastMember = null;
    }
    if (provider.servers.contains(WorkerEnvironment.REDIS)) {
      addresses.computeIfAbsent(WorkerEnvironment.REDIS, _ -> RedisServer.start().getUrl());
    }
    if (provider.usesCql() && !hasCql()) {
      addresses.put(WorkerEnvironment.CQL, startCassandra().getContactPoint());
      addresses.put(WorkerEnvironment.DATACENTER, CqlServer.DATACENTER);
    }
    return addresses;
  }

  /** Overrides the test server's low-resource options with C2, G1 and default thread pool sizes. */
  private static CqlServer startCassandra() {
    return CqlServer.builder()
        .periodicSync()
        .jvmOptions("-XX:TieredStopAtLevel=4", "-XX:-UseSerialGC", "-XX:+UseG1GC")
        .jvmOptions("-Xms2g", "-XX:+AlwaysPreTouch")
        .config("concurrent_reads", "32")
        .config("concurrent_writes", "32")
        .config("native_transport_max_threads", "128")
        .config("commitlog_total_space", "4096MiB")
        .config("memtable_heap_space", "512MiB")
        .config("memtable_offheap_space", "1024MiB")
        .start();
  }
}
