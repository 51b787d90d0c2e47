package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newExpiryPolicy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCache;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.BlockingPoint;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.WriteOperation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.Duration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lock-free local writes behave as if they had locked the key. */
@ParameterizedClass
@EnumSource(value = Deployment.class, names = "LOCAL")
class CompareAndSetContractTest extends AbstractContractTest {

  /**
   * Returns a cache that contains "old", and whose first update blocks between its decision and its
   * compare-and-set.
   */
  private PicketCache<String, String> createCacheBlockingBeforeSwap(BlockingPoint blockingPoint) {
    var first = new AtomicBoolean(true);
    var cache =
        fixture.createCache(
            newConfig()
                .setExpiryPolicyFactory(
                    newExpiryPolicy(
                        () -> Duration.ETERNAL,
                        () -> null,
                        () ->
                            first.getAndSet(false) ? blockingPoint.blockThenReturn(null) : null)));
    cache.put("k", "old");
    return cache;
  }

  @ParameterizedTest
  @EnumSource
  void supersededDecisionIsRetried(WriteOperation write) {
    var blockingPoint = fixture.newBlockingPoint();
    var cache = createCacheBlockingBeforeSwap(blockingPoint);
    var replaceCall = supplyAsync(() -> cache.replace("k", "old", "late"));
    blockingPoint.awaitBlocked();
    cache.put("k", "between");
    write.apply(cache);
    blockingPoint.release();

    assertThat(awaitResult(replaceCall)).isFalse();
    assertThat(cache.get("k")).isEqualTo(write.getExpectedValue());
  }

  @Test
  void writeWaitsForProcessorThatStartedAfterItsDecision() {
    var decided = fixture.newBlockingPoint();
    var cache = createCacheBlockingBeforeSwap(decided);
    var putCall = supplyAsync(() -> cache.getAndPut("k", "put"));
    decided.awaitBlocked();
    var processing = fixture.newBlockingPoint();
    var invokeCall =
        runAsync(() ->
            cache.invoke(
                "k",
                (entry, _) -> {
                  entry.setValue(processing.blockThenReturn(entry.getValue()) + ", processed");
                  return null;
                }));
    processing.awaitBlocked();
    decided.release();
    assertThat(completesWithoutBlocking(putCall)).isFalse();
    processing.release();
    awaitResult(invokeCall);

    assertThat(awaitResult(putCall)).isEqualTo("old, processed");
    assertThat(cache.get("k")).isEqualTo("put");
  }

  /** A key whose {@code hashCode} runs {@code hook}. All instances are equal. */
  private record HookKey(Runnable hook) {
    static final HookKey NO_HOOK = new HookKey(() -> {});

    @Override
    public boolean equals(Object other) {
      return other instanceof HookKey;
    }

    @Override
    public int hashCode() {
      hook.run();
      return 1;
    }
  }

  private static MutableConfiguration<HookKey, String> newByReferenceConfig() {
    return new MutableConfiguration<HookKey, String>().setStoreByValue(false);
  }

  /**
   * Starts a put, or a removal if {@code value} is null, that blocks as soon as readers no longer
   * get "old".
   */
  private CompletableFuture<?> startWriteBlockingAfterSwap(
      PicketCache<HookKey, String> cache, String value, BlockingPoint blockingPoint) {
    var key =
        new HookKey(() -> {
          if (!"old".equals(cache.get(HookKey.NO_HOOK))) {
            blockingPoint.blockThenReturn(null);
          }
        });
    var write =
        supplyAsync(() -> value == null ? cache.getAndRemove(key) : cache.getAndPut(key, value));
    blockingPoint.awaitBlocked();
    return write;
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = "new")
  void fillIsRejectedWhenConcurrentWriteHasNotInvalidatedFence(String value) {
    var loading = fixture.newBlockingPoint();
    var cache =
        fixture.createCache(
            newByReferenceConfig().setCacheLoaderFactory(() -> new BlockingLoader(loading)));
    cache.put(HookKey.NO_HOOK, "old");
    var done = new CompletionListenerFuture();
    cache.loadAll(Set.of(HookKey.NO_HOOK), true, done);
    var loaded = runAsync(() -> awaitResult(done));
    loading.awaitBlocked();
    var writing = fixture.newBlockingPoint();
    var write = startWriteBlockingAfterSwap(cache, value, writing);
    loading.release();
    var _ = completesWithoutBlocking(loaded);
    writing.release();
    awaitResult(write);
    awaitResult(loaded);

    assertThat(cache.get(HookKey.NO_HOOK)).isEqualTo(value);
  }

  private record BlockingLoader(BlockingPoint blockingPoint)
      implements CacheLoader<HookKey, String> {
    @Override
    public String load(HookKey key) {
      return blockingPoint.blockThenReturn("stale");
    }

    @Override
    public Map<HookKey, String> loadAll(Iterable<? extends HookKey> keys) {
      return Map.of(HookKey.NO_HOOK, load(HookKey.NO_HOOK));
    }
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = "new")
  void markDetectsWriteThatIsAlreadyVisibleToReaders(String value) {
    var cache = fixture.createCache(newByReferenceConfig());
    cache.put(HookKey.NO_HOOK, "old");
    var mark = cache.mark();
    var blockingPoint = fixture.newBlockingPoint();
    var write = startWriteBlockingAfterSwap(cache, value, blockingPoint);
    var changeCheck = supplyAsync(() -> cache.isUnchangedSince(HookKey.NO_HOOK, mark));
    var _ = completesWithoutBlocking(changeCheck);
    blockingPoint.release();

    assertThat(awaitResult(changeCheck)).isFalse();
    assertThat(awaitResult(write)).isEqualTo("old");
  }

  @Test
  void readThatHasSampledClockDoesNotReturnValueWithZeroTtl() {
    var zeroOnUpdate = newExpiryPolicy(() -> Duration.ONE_HOUR, () -> null, () -> Duration.ZERO);
    var cache = fixture.createCache(newByReferenceConfig().setExpiryPolicyFactory(zeroOnUpdate));
    cache.put(HookKey.NO_HOOK, "old");
    var blockingPoint = fixture.newBlockingPoint();
    var getCall =
        supplyAsync(() -> cache.get(new HookKey(() -> blockingPoint.blockThenReturn(null))));
    blockingPoint.awaitBlocked();
    cache.put(HookKey.NO_HOOK, "expired at once");
    blockingPoint.release();

    assertThat(awaitResult(getCall)).isNull();
  }

  @Test
  void putDoesNotWaitForMonitorOfValue() {
    var cache =
        fixture.createCache(new MutableConfiguration<String, Object>().setStoreByValue(false));
    List<String> value = Collections.synchronizedList(new ArrayList<>());
    synchronized (value) {
      awaitResult(runAsync(() -> cache.put("k", value)));
    }

    assertThat(cache.get("k")).isSameAs(value);
  }
}
