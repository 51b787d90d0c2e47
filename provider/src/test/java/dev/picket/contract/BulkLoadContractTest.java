package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.sleep;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CountingLoader;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Read-through {@code getAll} calls that take longer than {@code load-wait}. */
@ParameterizedClass
@EnumSource(
    names = {
      "LOCAL",
      "TWO_INSTANCES",
      "TWO_INSTANCES_REDIS_ALONE",
      "CLUSTER",
      "CLUSTER_REDIS_ALONE"
    })
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BulkLoadContractTest extends AbstractContractTest {
  private final CountingLoader loader = new CountingLoader();

  private static Set<String> createKeys(int count) {
    return new LinkedHashSet<>(IntStream.range(0, count).mapToObj(i -> "k" + i).toList());
  }

  @Test
  void concurrentGetAllCallsLoadEachKeyOnce() {
    var pair = fixture.createPair(newReadThroughConfig(loader), "defaults.load-wait=4s");
    pair.a().put("ready", "yes");
    pair.b().put("ready", "yes");
    Set<String> keys = createKeys(10_000);
    var firstCall = fixture.newBlockingPoint();
    // All keys together take longer than load-wait.
    loader.setLoadFunction(key -> {
      sleep(Duration.ofNanos(450_000));
      return firstCall.blockThenReturn("loaded " + key);
    });

    var first = supplyAsync(() -> pair.a().getAll(keys));
    firstCall.awaitBlocked();
    firstCall.release();
    var secondValues = pair.b().getAll(keys);

    assertThat(secondValues).hasSameSizeAs(keys).isEqualTo(awaitResult(first));
    secondValues.forEach((key, value) -> assertThat(value).isEqualTo("loaded " + key));
    assertThat(loader.getLoadCount()).isEqualTo(keys.size());
    assertThat(loader.getBatches()).allMatch(batch -> batch.size() <= 1000);
  }

  @Test
  void durationOfOwnLoadDoesNotCountAgainstLoadWait() {
    var pair = fixture.createPair(newReadThroughConfig(loader), "defaults.load-wait=2s");
    pair.a().put("ready", "yes");
    pair.b().put("ready", "yes");
    var otherLoad = fixture.newBlockingPoint();
    var other = supplyAsync(() -> pair.a().get("shared", _ -> otherLoad.blockThenReturn("other")));
    otherLoad.awaitBlocked();
    loader.setLoadFunction(_ -> {
      sleep(Duration.ofMillis(2100));
      otherLoad.release();
      return "own";
    });

    assertThat(pair.b().getAll(Set.of("shared", "slow")))
        .containsEntry("shared", "other")
        .containsEntry("slow", "own");
    assertThat(awaitResult(other)).isEqualTo("other");
    assertThat(loader.getLoadCount()).isEqualTo(1);
  }
}
