package dev.picket.instances;

import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketCache;
import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.Servers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One instance in the test's JVM, and one in a child. */
@Timeout(600)
class TwoJvmsTest {
  private final Properties settings = Servers.shared().settings();

  @ParameterizedTest
  @ValueSource(strings = {"on", "off"})
  void readAfterWriteOnOtherJvmIsNeverStale(String leases) {
    settings.setProperty("picket.leases", leases);
    try (ChildJvm remote = ChildJvmInstance.start(settings);
        var local = InProcessInstance.open(settings)) {
      PicketCache<String, String> cache = local.getOrCreateCache("c");
      // Two iterations per direction, so that the reader's cached row comes alternately from a read
      // and from its own write.
      for (int iteration = 0; iteration < 5_000; iteration++) {
        String value = "v" + iteration;
        if (iteration % 4 < 2) {
          cache.put("k", value);
          assertThat(remote.ask("get c k")).isEqualTo(value);
        } else {
          remote.ask("put c k " + value);
          assertThat(cache.get("k")).isEqualTo(value);
        }
      }
    }
  }

  @Test
  void concurrentIncrementsAreAllCountedAndEachRunsOnce() {
    try (ChildJvm remote = ChildJvmInstance.start(settings);
        var local = InProcessInstance.open(settings)) {
      PicketCache<Object, Object> cache = local.getOrCreateCache("c");
      // In lockstep, so that the JVMs contend throughout even if one is much faster.
      int runCount = 0;
      for (int step = 0; step < 50; step++) {
        remote.send("increment c 100");
        runCount += ConcurrentWorkload.incrementCounter(cache, 100);
        runCount += Integer.parseInt(remote.receive(Duration.ofMinutes(2)));
      }
      assertThat(runCount).isEqualTo(10_000);
      assertThat(cache.get(ConcurrentWorkload.COUNTER_KEY)).isEqualTo(10_000);
      assertThat(remote.ask("get c " + ConcurrentWorkload.COUNTER_KEY)).isEqualTo("10000");
    }
  }

  @Test
  void equalKeysShareEntryDespiteDifferentHashCodesAndSerializedForms() {
    // Sequential identity hash codes in the child, so that its enum hash codes differ from this
    // JVM's.
    try (ChildJvm remote =
            ChildJvmInstance.start(settings, "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3");
        var local = InProcessInstance.open(settings)) {
      List<Object> keys = EqualKeys.createKeys();
      assertThat(keys).isEqualTo(EqualKeys.createEqualKeys());
      assertThat(remote.ask("hashes c")).isNotEqualTo(EqualKeys.getEnumHashCodes());

      PicketCache<Object, Object> cache = local.getOrCreateCache("c");
      keys.forEach(key -> cache.put(key, keys.indexOf(key)));
      assertThat(remote.ask("replace-keys c")).isEqualTo("[0, 1, 2, 3, 4, 5, 6]");
      assertThat(keys.stream().map(cache::get)).containsOnly("theirs");
      assertThat(cache)
          .extracting(entry -> entry.getKey())
          .containsExactlyInAnyOrderElementsOf(keys);
    }
  }

  @Test
  void anotherInstanceLoadsAfterLoadingInstanceIsKilled() throws Exception {
    // Neither load-wait nor the load lock of a live loader can expire during the test.
    settings.setProperty("picket.defaults.load-wait", "1h");
    try (ChildJvm remote = ChildJvmInstance.start(settings);
        var local = InProcessInstance.open(settings)) {
      PicketCache<String, String> cache = local.getOrCreateCache("c");
      remote.ask("put c ready yes");
      assertThat(remote.ask("load-and-block c k")).isEqualTo("loading");
      var loadCount = new AtomicInteger();
      var readers =
          Collections.nCopies(5, "k").stream()
              .map(key ->
                  supplyAsync(() -> cache.get(key, _ -> "load " + loadCount.incrementAndGet())))
              .toList();
      assertThatThrownBy(() -> readers.getFirst().get(1, SECONDS))
          .isInstanceOf(TimeoutException.class);

      remote.kill();
      for (var reader : readers) {
        assertThat(reader.get(60, SECONDS)).isEqualTo("load 1");
      }
      assertThat(cache.get("k")).isEqualTo("load 1");
    }
  }
}
