package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.completesWithoutBlocking;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.withWriteThrough;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.EntryOptions;
import dev.picket.MethodCache;
import dev.picket.PicketManager;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.RecordingWriter;
import dev.picket.spi.CacheTransaction;
import dev.picket.spi.TagInvocation;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalCache;
import dev.picket.spi.TransactionalTags;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.cache.Cache;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tags of cached methods. {@code cache} is in {@code transaction}; {@code other} never. */
@ParameterizedClass
@EnumSource(
    names = {
      "LOCAL",
      "TWO_INSTANCES",
      "TWO_INSTANCES_REDIS_ALONE",
      "CLUSTER",
      "CLUSTER_REDIS_ALONE"
    })
class TagTransactionContractTest extends AbstractContractTest {
  private final String tag = "tenant:" + UUID.randomUUID();
  private final EntryOptions tagged = EntryOptions.defaults().withTags(tag);
  private volatile CacheTransaction transaction;
  private TransactionalTags tags;
  private TransactionalCache cache;
  private TransactionalCache other;

  @BeforeEach
  void openCaches() {
    String name = CacheFixture.newCacheName();
    tags = new TransactionalTags(fixture.getManagerA(), () -> transaction);
    cache = new TransactionalCache(MethodCache.of(fixture.getManagerA(), name), () -> transaction);
    other =
        new TransactionalCache(MethodCache.of(fixture.getManagerB(), name), TransactionSource.NONE);
    other.put("k", "old", tagged);
    // Advances this instance's position, and so its marks, past the put.
    cache.put("unrelated", "v");
  }

  private void completeTransaction(boolean committed) {
    CacheTransaction completed = transaction;
    transaction = null;
    completed.complete(committed);
  }

  private void invalidateTagOnManagerB() {
    fixture.getManagerB().unwrap(PicketManager.class).invalidateTag(tag);
  }

  private static Object readResult(TransactionalCache cache, String key) {
    return cache.read(key).result();
  }

  @Test
  void everyFormOfCallStoresItsTags() throws Exception {
    Supplier<CompletableFuture<String>> method = () -> CompletableFuture.completedFuture("v");
    cache.call("call", () -> "v", tagged);
    awaitResult(cache.callAsync("callAsync", method, tagged));
    awaitResult(cache.callNonBlocking("callNonBlocking", method, tagged));
    cache.read("read", tagged).fill("v");
    awaitResult(cache.readNonBlocking("readNonBlocking", tagged)).fill("v");
    cache.beginInvocation().fill("fill", "v", tagged);
    cache.beginInvocation().put("put", "v", tagged);
    transaction = CacheTransaction.begin(fixture.getManagerA());
    cache.call("deferred call", () -> "v", tagged);
    cache.put("deferred put", "v", tagged);
    completeTransaction(true);
    assertThat(other.getNativeCache()).hasSize(11);

    tags.invalidate(List.of(tag, "", "x".repeat(300)));

    assertThat(other.getNativeCache()).extracting(Cache.Entry::getKey).containsExactly("unrelated");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingIsStoredWithTheTagUntilTheTransactionCompletes(boolean committed) throws Exception {
    transaction = CacheTransaction.begin(fixture.getManagerA());
    tags.invalidate(List.of(tag));

    assertThat(other.call("k", () -> "before commit", tagged)).isEqualTo("before commit");
    other.put("put", "before commit", tagged);
    other
        .getNativeCache()
        .getOrLoad(
            "late",
            (_, context) -> {
              context.setOptions(tagged);
              return "before commit";
            });
    var read = other.read("filled", tagged);
    assertThat(cache.call("k", () -> "own change", tagged)).isEqualTo("own change");
    assertThat(other.getNativeCache()).hasSize(1);
    completeTransaction(committed);
    read.fill("before commit");

    assertThat(other.getNativeCache()).hasSize(1);
    assertThat(other.call("k", () -> "new", tagged)).isEqualTo("new");
    assertThat(readResult(cache, "k")).isEqualTo("new");
  }

  @Test
  void transactionDoesNotReadItsEarlierResultsAfterInvalidatingTheirTag() throws Exception {
    transaction = CacheTransaction.begin(fixture.getManagerA());
    cache.put("put", "earlier", tagged);
    cache.call("filled", () -> "earlier", tagged);

    assertThat(readResult(cache, "filled")).isEqualTo("earlier");

    tags.invalidate(List.of(tag));

    assertThat(readResult(cache, "put")).isNull();
    assertThat(readResult(cache, "filled")).isNull();
    assertThat(readResult(cache, "k")).isNull();
    assertThat(readResult(cache, "unrelated")).isEqualTo("v");
    completeTransaction(true);
    assertThat(other.getNativeCache()).hasSize(1);
  }

  @Test
  void transactionWithTooManyTagsToBlockReadsNoEntry() {
    transaction = CacheTransaction.begin(fixture.getManagerA());
    tags.invalidate(IntStream.range(0, 1001).mapToObj(i -> i == 0 ? tag : tag + i).toList());

    assertThat(readResult(cache, "k")).isNull();
    assertThat(cache.putIfAbsent("unrelated", "second").result()).isEqualTo("v");
    assertThat(cache.readThrough("k")).isNull();
    other.put("k", "before commit", tagged);
    assertThat(cache.putIfAbsent("k", "inserted")).isNull();
    other.put("k", "before commit", tagged);
    completeTransaction(true);
    assertThat(readResult(other, "k")).isNull();
    assertThat(readResult(cache, "unrelated")).isEqualTo("v");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void resultFromASnapshotBeforeAnInvalidationIsNotStored(boolean readOnly) throws Exception {
    var manager = fixture.getManagerA();
    transaction =
        readOnly ? CacheTransaction.beginReadOnly(manager) : CacheTransaction.begin(manager);
    invalidateTagOnManagerB();

    assertThat(cache.call("k", () -> "snapshot", tagged)).isEqualTo("snapshot");
    cache.put("unrelated", "snapshot", tagged);
    completeTransaction(true);

    assertThat(other.getNativeCache()).isEmpty();
  }

  @Test
  void cacheThatIsOpenedDuringATransactionChecksTagsFromItsStart() throws Exception {
    var manager = fixture.newManager("defaults.shared=false");
    transaction = CacheTransaction.begin(manager);
    manager.unwrap(PicketManager.class).invalidateTag(tag);
    var opened = new TransactionalCache(MethodCache.of(manager, "opened"), () -> transaction);

    opened.call("tagged", () -> "snapshot", tagged);
    opened.call("untagged", () -> "snapshot");
    completeTransaction(true);

    assertThat(opened.getNativeCache()).extracting(Cache.Entry::getKey).containsExactly("untagged");
  }

  @Test
  void transactionDoesNotReadItsResultsPastTheirOwnTtlOrAnotherInvalidation() throws Exception {
    var expired = EntryOptions.defaults().withHardTtl(Duration.ZERO);
    transaction = CacheTransaction.begin(fixture.getManagerA());
    cache.put("put", "v", expired);
    cache.call("filled", () -> "v", expired);
    cache.put("tagged", "v", tagged);
    invalidateTagOnManagerB();

    assertThat(List.of("put", "filled", "tagged")).noneMatch(key -> cache.read(key).isHit());
    completeTransaction(true);
  }

  @Test
  void writeThroughResultThatOverlapsAnInvalidationIsWrittenButNotServed() {
    var writer = new RecordingWriter();
    var jcache = fixture.createCache(withWriteThrough(newConfig(), writer));
    var writeThrough =
        new TransactionalCache(jcache.unwrap(MethodCache.class), TransactionSource.NONE);
    writeThrough.beginInvocation().put("k", "current", tagged);
    assertThat(jcache.get("k")).isEqualTo("current");
    var invocation = writeThrough.beginInvocation();
    invalidateTagOnManagerB();

    invocation.put("k", "stale", tagged);

    assertThat(jcache.get("k")).isNull();
    assertThat(writer.getCalls()).hasSize(2);
  }

  @Test
  void asynchronousCallDoesNotShareTheRefreshOfAnInvalidatedEntry() {
    cache.put("due", "old", tagged.withSoftTtl(Duration.ZERO));
    var refresh = new CompletableFuture<String>();
    var first = cache.callAsync("due", () -> refresh);
    invalidateTagOnManagerB();

    var second =
        supplyAsync(
            () -> cache.callAsync("due", () -> CompletableFuture.completedFuture("new")).join());
    assertThat(completesWithoutBlocking(second)).isFalse();
    refresh.complete("read before the invalidation");

    assertThat(awaitResult(first)).isEqualTo("read before the invalidation");
    assertThat(awaitResult(second)).isEqualTo("new");
  }

  @Test
  void readOnlyTransactionThatInvalidatesATagStoresNothingBeforeItsCommit() throws Exception {
    transaction = CacheTransaction.beginReadOnly(fixture.getManagerA());
    tags.invalidate(List.of(tag));

    cache.call("untagged", () -> "uncommitted");

    assertThat(readResult(other, "untagged")).isNull();
    completeTransaction(false);
  }

  @Test
  void resultOfAMethodThatOverlapsAnInvalidationIsNotStored() {
    var invocation = cache.beginInvocation();
    var miss = cache.read("read", tagged);
    invalidateTagOnManagerB();

    miss.fill("stale");
    invocation.fill("filled", "stale", tagged);
    invocation.put("unrelated", "stale", tagged);

    assertThat(other.getNativeCache()).isEmpty();
  }

  @Test
  void asynchronousCallAfterAnInvalidationDoesNotShareAnEarlierResult() {
    var earlier = new CompletableFuture<String>();
    var first = cache.callAsync("j", () -> earlier, tagged);
    invalidateTagOnManagerB();

    var second =
        supplyAsync(() ->
            cache.callAsync("j", () -> CompletableFuture.completedFuture("new"), tagged).join());
    assertThat(completesWithoutBlocking(second)).isFalse();
    earlier.complete("old");

    assertThat(awaitResult(first)).isEqualTo("old");
    assertThat(awaitResult(second)).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void invocationInvalidatesAgainAtItsClose(boolean inTransaction) throws Exception {
    transaction = inTransaction ? CacheTransaction.begin(fixture.getManagerA()) : null;

    try (TagInvocation invocation = tags.beginInvocation()) {
      invocation.invalidateUntilClosed(List.of(tag));
      assertThat(readResult(other, "k")).isNull();
      if (inTransaction) {
        completeTransaction(true);
      }
      other.call("k", () -> "while the method runs", tagged);
    }

    assertThat(readResult(other, "k")).isNull();
  }
}
