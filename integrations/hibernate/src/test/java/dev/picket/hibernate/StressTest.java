package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.picket.hibernate.Model.Product;
import dev.picket.hibernate.StressWorker.Counter;
import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.Servers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two JVMs read and write one database. Halfway, one is killed during a commit and replaced by a
 * third. {@code -Dstress.reads=1000000} runs the full test.
 */
class StressTest {
  private static final long READ_COUNT = Long.getLong("stress.reads", 10_000);

  @TempDir Path directory;

  @Test
  void noReadIsStale() throws Exception {
    assertNoReadIsStale(Servers.shared());
  }

  @Test
  void noReadIsStaleWithRedisAlone() throws Exception {
    assertNoReadIsStale(Servers.sharedRedisAlone());
  }

  @Test
  void noReadIsStaleAcrossPartitions() throws Exception {
    assertNoReadIsStale(Servers.shared().withSharedCluster());
  }

  private void assertNoReadIsStale(Servers servers) throws Exception {
    Map<Counter, Long> counts = runStressTest(servers.settings());
    assertThat(counts)
        .containsEntry(Counter.STALE_ENTITIES, 0L)
        .containsEntry(Counter.STALE_COLLECTIONS, 0L)
        .containsEntry(Counter.STALE_QUERIES, 0L)
        .containsEntry(Counter.UNCOMMITTED, 0L);
    assertThat(counts.get(Counter.COMMITS)).isPositive();
    assertThat(counts.get(Counter.HITS)).isGreaterThan(READ_COUNT / 20);
  }

  @Test
  @EnabledIfSystemProperty(named = "stress.reads", matches = ".+")
  void jcacheRegionFactoryHasStaleReads() throws Exception {
    Map<Counter, Long> counts =
        runStressTest(
            Node.createJCacheSettings(
                Servers.shared().settings(), directory.resolve("picket.properties")));
    assertThat(
            counts.get(Counter.STALE_ENTITIES)
                + counts.get(Counter.STALE_COLLECTIONS)
                + counts.get(Counter.STALE_QUERIES))
        .isPositive();
  }

  private Map<Counter, Long> runStressTest(Map<?, ?> settings) throws Exception {
    Path file = directory.resolve("counters");
    var counters = new StressWorker.SharedCounters(file);
    try (var database = new H2TcpDatabase()) {
      var jvm =
          StressWorker.createJvmBuilder(StressWorker.class)
              .arguments(database.url, file.toString(), "" + READ_COUNT);
      jvm.property("stress.pace", "" + StressWorker.MIN_READS_PER_WRITE);
      // Otherwise the pool calls the database whenever a cached query borrows a connection.
      jvm.property("hibernate.connection.autocommit", "true");
      settings.forEach((name, value) -> jvm.property(name.toString(), value.toString()));
      try (ChildJvm survivor = jvm.start();
          ChildJvm victim = jvm.start();
          var verifier = new Node(database.url, settings).createTables()) {
        verifier.factory.inTransaction(session ->
            IntStream.range(0, StressWorker.PRODUCT_COUNT)
                .forEach(id -> session.persist(Product.createFirstGeneration(id))));
        for (ChildJvm child : List.of(survivor, victim)) {
          assertThat(child.receive(Duration.ofMinutes(3))).isEqualTo("ready");
        }
        survivor.send("run");
        victim.send("run");
        awaitReads(counters, READ_COUNT / 2, survivor, victim);
        assertThat(victim.ask("hang")).isEqualTo("committed");
        victim.kill();
        try (ChildJvm replacement = jvm.start()) {
          assertThat(replacement.ask("run", Duration.ofMinutes(3))).isEqualTo("ready");
          awaitReads(counters, READ_COUNT, survivor, replacement);
          // Once the killed instance's fill blocks are recovered, its product is cached again.
          verifier.awaitHit(() -> verifier.readGeneration(ReadKind.ENTITY, 0));
          StressWorker.checkAllReads(verifier, counters);
        }
      }
    }
    Map<Counter, Long> counts = new TreeMap<>();
    Stream.of(Counter.values()).forEach(counter -> counts.put(counter, counters.get(counter)));
    IO.println(counts);
    return counts;
  }

  /** Fails at once if a child prints a line, which reports an exception in one of its threads. */
  private static void awaitReads(
      StressWorker.SharedCounters counters, long readCount, ChildJvm... children) {
    await()
        .atMost(Duration.ofMinutes(3).plusMillis(5 * readCount))
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .until(() -> {
          for (ChildJvm child : children) {
            assertThat(child.poll(Duration.ZERO)).as(child::log).isEmpty();
          }
          return counters.get(Counter.READS) >= readCount;
        });
  }
}
