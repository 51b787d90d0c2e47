package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.awaitResults;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.sleepPastTtl;
import static dev.picket.contract.support.AsyncCalls.supplyConcurrently;
import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.SHORT_TTL;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newHardTtlPolicy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.AsyncCalls;
import dev.picket.contract.support.CacheConfigs;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingListener;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The events that a listener receives for writes on any instance. */
@ParameterizedClass
@EnumSource(Deployment.class)
class ListenerContractTest extends AbstractContractTest {

  @Test
  void bothInstancesReceiveEveryKindOfWriteWithOldValue() {
    var pair = fixture.createPair(newConfig());
    var listeners =
        List.of(RecordingListener.registerOn(pair.a()), RecordingListener.registerOn(pair.b()));
    pair.a().put("k", "1");
    pair.b().put("k", "2");
    pair.a().putAll(Map.of("k", "3"));
    pair.b().remove("k");
    pair.a().get("k", _ -> "4");
    pair.b().removeAll(Set.of("k"));
    pair.a().lookup("k").fill("5");
    for (RecordingListener listener : listeners) {
      listener.awaitEvents(
          "CREATED k 1",
          "UPDATED k 1>2",
          "UPDATED k 2>3",
          "REMOVED k 3",
          "CREATED k 4",
          "REMOVED k 4",
          "CREATED k 5");
    }
  }

  @Test
  void instanceWithoutListenerStillPublishesEvents() {
    var pair = fixture.createPair(newConfig());
    var listener = new RecordingListener();
    pair.b().registerCacheEntryListener(listener.newConfiguration().setSynchronous(false));
    pair.a().put("k", "1");
    pair.a().put("k", "2");
    pair.a().removeAll();
    pair.a().put("k", "3");
    pair.a().clear();
    pair.a().put("k", "4");
    listener.awaitEvents(
        "CREATED k 1", "UPDATED k 1>2", "REMOVED k 2", "CREATED k 3", "CREATED k 4");
  }

  @Test
  void eventsOfOneKeyArriveInOrderWhileBothInstancesWrite() {
    int writeCount = 120;
    var pair = fixture.createPair(newConfig());
    var synchronous = RecordingListener.registerOn(pair.a());
    var asynchronous = new RecordingListener();
    pair.b().registerCacheEntryListener(asynchronous.newConfiguration().setSynchronous(false));
    pair.a().put("k", "0");
    awaitResults(
        supplyConcurrently(
            writeCount,
            i ->
                pair.selectCache(i)
                    .invoke(
                        "k",
                        (entry, _) -> {
                          entry.setValue(String.valueOf(Integer.parseInt(entry.getValue()) + 1));
                          return null;
                        })));
    String[] expected =
        IntStream.rangeClosed(0, writeCount)
            .mapToObj(n -> n == 0 ? "CREATED k 0" : "UPDATED k " + (n - 1) + ">" + n)
            .toArray(String[]::new);
    synchronous.awaitEvents(expected);
    asynchronous.awaitEvents(expected);
  }

  @Test
  void synchronousListenerBlocksOnlyWritersOfItsInstance() {
    var pair = fixture.createPair(newConfig());
    var listener = RecordingListener.registerOn(pair.b());
    var blockingPoint = fixture.newBlockingPoint();
    listener.onEvent(blockingPoint::blockThenReturn);
    var sameInstanceWrite = runAsync(() -> pair.b().put("k", "1"));
    blockingPoint.awaitBlocked();
    var otherWrite = runAsync(() -> pair.a().put("k", "2"));
    if (deployment.hasTwoInstances()) {
      awaitResult(otherWrite);
      assertThat(pair.b().get("k")).isEqualTo("2");
    } else {
      assertThat(completesWithoutBlocking(otherWrite)).isFalse();
    }
    assertThat(completesWithoutBlocking(sameInstanceWrite)).isFalse();
    blockingPoint.release();
    awaitResults(List.of(sameInstanceWrite, otherWrite));
    listener.awaitEvents("CREATED k 1", "UPDATED k 1>2");
  }

  @Test
  void asynchronousListenerBlocksNoWriter() {
    var pair = fixture.createPair(newConfig());
    var listener = new RecordingListener();
    pair.b().registerCacheEntryListener(listener.newConfiguration().setSynchronous(false));
    var blockingPoint = fixture.newBlockingPoint();
    listener.onEvent(blockingPoint::blockThenReturn);
    pair.a().put("k", "1");
    blockingPoint.awaitBlocked();
    pair.b().put("k", "2");
    pair.a().put("k", "3");
    blockingPoint.release();
    listener.awaitEvents("CREATED k 1", "UPDATED k 1>2", "UPDATED k 2>3");
  }

  @Test
  void filtersAndDeregistrationApplyToEveryInstancesEvents() {
    var pair = fixture.createPair(newConfig());
    var filtered = new RecordingListener();
    var config =
        filtered
            .newConfiguration()
            .setCacheEntryEventFilterFactory(() -> event -> !event.getValue().equals("1"));
    pair.b().registerCacheEntryListener(config);
    var unfiltered = RecordingListener.registerOn(pair.b());
    pair.a().put("k", "1");
    pair.a().put("k", "2");
    filtered.awaitEvents("UPDATED k 1>2");
    pair.b().deregisterCacheEntryListener(config);
    pair.a().put("k", "3");
    unfiltered.awaitEvents("CREATED k 1", "UPDATED k 1>2", "UPDATED k 2>3");
    assertThat(filtered.getEvents()).hasSize(1);
  }

  @Test
  void expiryEventIsDeliveredOncePerListenerWithConcurrentReaders() {
    var pair = fixture.createPair(newConfig().setExpiryPolicyFactory(newHardTtlPolicy(SHORT_TTL)));
    var listeners =
        List.of(RecordingListener.registerOn(pair.a()), RecordingListener.registerOn(pair.b()));
    pair.a().put("k", "old");
    sleepPastTtl(SHORT_TTL);
    assertThat(awaitResults(supplyConcurrently(20, i -> pair.selectCache(i).get("k"))))
        .containsOnlyNulls();
    pair.b().put("k", "new");
    for (RecordingListener listener : listeners) {
      waitUntil(() ->
          assertThat(listener.getEvents())
              .startsWith("CREATED k old", "EXPIRED k old", "CREATED k new"));
    }
  }

  @Test
  void blockedAsynchronousListenerGetsBoundedConcurrentCalls() {
    var cache = fixture.createCache(newConfig());
    var blockingPoint = fixture.newBlockingPoint();
    var listener = new RecordingListener();
    listener.onEvent(blockingPoint::blockThenReturn);
    cache.registerCacheEntryListener(listener.newConfiguration().setSynchronous(false));

    cache.putAll(IntStream.range(0, 500).boxed().collect(Collectors.toMap(i -> "k" + i, _ -> "v")));

    AsyncCalls.waitUntil(() -> assertThat(listener.getEvents()).hasSize(64));
    AsyncCalls.repeatFor(
        CacheConfigs.SHORT_TTL, () -> assertThat(listener.getEvents()).hasSize(64));
    blockingPoint.release();
    AsyncCalls.waitUntil(() -> assertThat(listener.getEvents()).hasSize(500));
  }
}
