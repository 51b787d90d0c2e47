package dev.picket.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.MethodCache;
import dev.picket.MethodCache.Read;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.AsyncCalls;
import dev.picket.contract.support.CacheConfigs;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.Deployment;
import dev.picket.spi.CacheInvocation;
import dev.picket.spi.CacheTransaction;
import dev.picket.spi.FrameworkCaches;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalCache;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cached methods in transactions. {@code cache} is in {@code transaction}; {@code other} never. */
@ParameterizedClass
@EnumSource(
    value = Deployment.class,
    names = {
      "LOCAL",
      "TWO_INSTANCES",
      "TWO_INSTANCES_REDIS_ALONE",
      "CLUSTER",
      "CLUSTER_REDIS_ALONE"
    })
class TransactionContractTest extends AbstractContractTest implements TransactionSource {
  private static final String MISS = "miss";

  private final AtomicInteger rollbackCount = new AtomicInteger();
  private volatile CacheTransaction transaction;
  private TransactionalCache cache;
  private TransactionalCache other;

  @Override
  public CacheTransaction getCurrentTransaction() {
    return transaction;
  }

  @Override
  public BooleanSupplier trackRollbacks() {
    int initialCount = rollbackCount.get();
    return () -> rollbackCount.get() != initialCount;
  }

  private static TransactionalCache openCache(
      CacheManager manager, String name, TransactionSource transactions) {
    var configuration = FrameworkCaches.createMethodConfiguration(manager, name);
    return TransactionalCache.open(manager, name, configuration, transactions);
  }

  @BeforeEach
  void openCaches() {
    String name = CacheFixture.newCacheName();
    cache = openCache(fixture.getManagerA(), name, this);
    other = openCache(fixture.getManagerB(), name, TransactionSource.NONE);
    // A write blocks until the instances have joined the namespace. No mark is valid before that.
    cache.put("joined", "yes");
    other.put("joined", "yes");
  }

  private void beginTransaction() {
    transaction = CacheTransaction.begin(fixture.getManagerA());
  }

  private void completeTransaction(boolean committed) {
    CacheTransaction completed = transaction;
    transaction = null;
    completed.complete(committed);
  }

  private static Object readResult(TransactionalCache cache, Object key) {
    Read read = cache.read(key);
    return read.isHit() ? read.result() : MISS;
  }

  private static Object callMethod(TransactionalCache cache, Callable<Object> method) {
    try {
      return cache.call("k", method);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"evict", "clear", "evictIf", "put"})
  void valueReadBeforeCommitIsNotServedAfterIt(String operation) {
    other.put("k", "old");
    // Advances this instance's position, and so the transaction's mark, past the put of "k".
    fixture.advancePositions(fixture.getManagerA());
    beginTransaction();
    switch (operation) {
      case "evict" -> cache.evict("k");
      case "clear" -> cache.clear();
      case "evictIf" -> cache.evictIf("k"::equals);
      default -> cache.put("k", "new");
    }

    assertThat(readResult(other, "k")).isEqualTo(MISS);
    assertThat(callMethod(other, () -> "old")).isEqualTo("old");
    assertThat(callMethod(cache, () -> "new")).isEqualTo("new");
    completeTransaction(true);

    assertThat(readResult(other, "k")).isEqualTo(operation.equals("put") ? "new" : MISS);
    assertThat(callMethod(other, () -> "new")).isEqualTo("new");
    assertThat(readResult(cache, "k")).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void resultsAreVisibleOnlyToTheTransactionUntilItCommits(boolean committed) {
    beginTransaction();
    callMethod(cache, () -> "value");
    cache.read("filled").fill("value");
    cache.beginInvocation().put("put", "value");
    cache.callAsync("async", () -> CompletableFuture.completedFuture("value")).join();
    List<String> keys = List.of("k", "filled", "put", "async");

    assertThat(keys.stream().map(key -> readResult(cache, key))).containsOnly("value");
    assertThat(keys.stream().map(key -> readResult(other, key))).containsOnly(MISS);
    completeTransaction(committed);
    assertThat(keys.stream().map(key -> readResult(other, key)))
        .containsOnly(committed ? "value" : MISS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void snapshotFromBeforeAnEvictionIsNotStored(boolean readOnly) {
    transaction =
        readOnly
            ? CacheTransaction.beginReadOnly(fixture.getManagerA())
            : CacheTransaction.begin(fixture.getManagerA());
    Stream.of("k", "put").forEach(other::evict);

    assertThat(callMethod(cache, () -> "old")).isEqualTo("old");
    cache.put("put", "old");
    completeTransaction(true);

    assertThat(readResult(other, "k")).isEqualTo(MISS);
    assertThat(readResult(other, "put")).isEqualTo(MISS);
  }

  @Test
  void pendingFillIsNotServedAfterAnotherEviction() {
    beginTransaction();
    callMethod(cache, () -> "old");
    other.evict("k");

    assertThat(callMethod(cache, () -> "new")).isEqualTo("new");
  }

  @Test
  void writeDuringThePutsInvalidationTurnsItIntoAnEviction() {
    beginTransaction();
    cache.put("k", "first");
    other.put("k", "second");
    assertThat(readResult(cache, "k")).isEqualTo("first");
    completeTransaction(true);

    assertThat(readResult(other, "k")).isEqualTo(MISS);
  }

  @Test
  void lastOwnWriteWins() {
    beginTransaction();
    cache.evict("put last");
    cache.put("put last", "first");
    cache.put("put last", "second");
    cache.read("evicted last").fill("first");
    cache.put("evicted last", "second");
    cache.evict("evicted last");
    cache.read("evicted last").fill("read before the update");
    completeTransaction(true);

    assertThat(readResult(other, "put last")).isEqualTo("second");
    assertThat(readResult(other, "evicted last")).isEqualTo(MISS);
  }

  @Test
  void putWhoseObjectChangesBeforeTheCommitDoesNotStoreTheEarlierState() {
    var entity = new ArrayList<>(List.of("version 1"));
    beginTransaction();
    cache.put("k", entity);
    cache.put("unchanged", new ArrayList<>(entity));
    entity.set(0, "version 2");
    completeTransaction(true);

    assertThat(readResult(other, "k")).isIn(MISS, List.of("version 2"));
    assertThat(readResult(other, "unchanged")).isEqualTo(List.of("version 1"));
  }

  @Test
  void cacheThatTheTransactionCreatesStoresItsResultsUnlessItWasOpenBefore() {
    var manager = fixture.newManager();
    openCache(manager, CacheFixture.newCacheName(), this).put("joined", "yes");
    String name = CacheFixture.newCacheName();
    transaction = CacheTransaction.begin(manager);
    var created = openCache(manager, name, this);
    created.put("put", "value");
    created.read("k").fill("value");
    completeTransaction(true);
    assertThat(Stream.of("k", "put").map(key -> readResult(created, key))).containsOnly("value");

    var snapshot = CacheTransaction.begin(manager);
    created.evict("k");
    created.getNativeCache().close();
    transaction = snapshot;
    var reopened = openCache(manager, name, this);
    reopened.read("k").fill("old");
    completeTransaction(true);
    assertThat(readResult(reopened, "k")).isEqualTo(MISS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void putAfterOwnClearIsStoredOnlyUnderReadCommitted(boolean readCommitted) {
    transaction = CacheTransaction.begin(fixture.getManagerA(), () -> readCommitted);
    cache.clear();
    cache.put("k", "value");
    completeTransaction(true);

    assertThat(readResult(other, "k")).isEqualTo(readCommitted ? "value" : MISS);
  }

  @Test
  void transactionWithUnknownStartStoresNothing() {
    other.put("put", "old");
    transaction = CacheTransaction.join();
    callMethod(cache, () -> "value");
    cache.put("put", "new");
    assertThat(readResult(cache, "put")).isEqualTo("new");
    completeTransaction(true);

    assertThat(readResult(other, "k")).isEqualTo(MISS);
    assertThat(readResult(other, "put")).isEqualTo(MISS);
  }

  @Test
  void savepointRollbackDiscardsLaterResults() {
    beginTransaction();
    cache.put("before", "value");
    long savepoint = transaction.createSavepoint();
    cache.put("put", "rolled back");
    cache.putIfAbsent("inserted", "rolled back");
    callMethod(cache, () -> "rolled back");
    transaction.rollBackTo(savepoint);
    assertThat(Stream.of("put", "inserted", "k").map(key -> readResult(cache, key)))
        .containsOnly(MISS);
    completeTransaction(true);

    assertThat(readResult(other, "before")).isEqualTo("value");
    assertThat(Stream.of("put", "inserted", "k").map(key -> readResult(other, key)))
        .containsOnly(MISS);
  }

  @Test
  void resultOfAMethodThatRolledBackIsNotStored() {
    other.put("put", "old");
    CacheInvocation invocation = cache.beginInvocation();
    Read read = cache.read("filled");

    assertThat(callMethod(cache, rollbackCount::incrementAndGet)).isEqualTo(1);
    invocation.put("put", "rolled back");
    read.fill("rolled back");

    assertThat(Stream.of("k", "put", "filled").map(key -> readResult(other, key)))
        .containsOnly(MISS);
  }

  @Test
  void runInAWritingTransactionIsNotShared() {
    beginTransaction();
    var blockingPoint = fixture.newBlockingPoint();
    var running =
        AsyncCalls.supplyAsync(
            () -> callMethod(cache, () -> blockingPoint.blockThenReturn("uncommitted")));
    blockingPoint.awaitBlocked();

    assertThat(callMethod(other, () -> "committed")).isEqualTo("committed");
    blockingPoint.release();
    assertThat(AsyncCalls.awaitResult(running)).isEqualTo("uncommitted");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void runInAReadOnlyTransactionIsSharedUnlessItsSnapshotIsStale(boolean staleSnapshot) {
    transaction = CacheTransaction.beginReadOnly(fixture.getManagerA());
    if (staleSnapshot) {
      other.evict("k");
    }
    var blockingPoint = fixture.newBlockingPoint();
    var leader =
        AsyncCalls.supplyAsync(
            () -> callMethod(cache, () -> blockingPoint.blockThenReturn("leader")));
    blockingPoint.awaitBlocked();
    var follower = AsyncCalls.supplyAsync(() -> callMethod(other, () -> "follower"));
    assertThat(AsyncCalls.completesWithoutBlocking(follower)).isFalse();
    blockingPoint.release();

    assertThat(AsyncCalls.awaitResult(leader)).isEqualTo("leader");
    assertThat(AsyncCalls.awaitResult(follower)).isEqualTo(staleSnapshot ? "follower" : "leader");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void asynchronousResultThatOutlivesItsTransactionFollowsItsOutcome(boolean committed) {
    beginTransaction();
    var result = new CompletableFuture<String>();
    var call = cache.callAsync("k", () -> result);
    CacheInvocation invocation = cache.beginInvocation();
    completeTransaction(committed);
    result.complete("value");
    invocation.put("put", "value");

    assertThat(AsyncCalls.awaitResult(call)).isEqualTo("value");
    assertThat(Stream.of("k", "put").map(key -> readResult(other, key)))
        .containsOnly(committed ? "value" : MISS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void putIfAbsentIsAtomicAndUndoneByARollback(boolean committed) {
    beginTransaction();
    assertThat(cache.putIfAbsent("k", "first")).isNull();
    assertThat(other.putIfAbsent("k", "second").result()).isEqualTo("first");
    completeTransaction(committed);

    assertThat(readResult(other, "k")).isEqualTo(committed ? "first" : MISS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void invocationBlocksFillsAndKeepsItsOwnPuts(boolean allKeys) throws Exception {
    Stream.of("k", "nested", "evicted").forEach(key -> other.put(key, "old"));
    try (CacheInvocation invocation = cache.beginInvocation()) {
      if (allKeys) {
        invocation.clearUntilClosed();
      } else {
        Stream.of("k", "nested", "evicted").forEach(invocation::evictUntilClosed);
      }
      invocation.proceed(() -> {
        other.read("evicted").fill("old");
        cache.put("nested", "new");
        assertThat(readResult(cache, "nested")).isEqualTo("new");
        return null;
      });
      invocation.put("k", "new");
    }

    assertThat(Stream.of("k", "nested", "evicted").map(key -> readResult(other, key)))
        .containsExactly("new", "new", MISS);
    other.read("evicted").fill("new");
    assertThat(readResult(cache, "evicted")).isEqualTo("new");
  }

  @Test
  void invocationsPutIsDroppedByAnotherEviction() {
    try (CacheInvocation invocation = cache.beginInvocation()) {
      invocation.clearUntilClosed();
      other.evict("k");
      invocation.put("k", "late");
    }

    assertThat(readResult(other, "k")).isEqualTo(MISS);
  }

  @Test
  void keysPastTheLimitOfInvalidationsAreEvictedAtCompletion() {
    beginTransaction();
    for (int index = 0; index < 1_000; index++) {
      cache.evict(index);
    }
    other.put("k", "old");
    cache.evict("k");
    assertThat(readResult(other, "k")).isEqualTo(MISS);
    other.read("k").fill("old");
    assertThat(readResult(cache, "k")).isEqualTo(MISS);
    completeTransaction(true);

    assertThat(readResult(other, "k")).isEqualTo(MISS);
  }

  @ParameterizedTest
  @CsvSource({"true, false, true", "false, false, false", "true, true, false"})
  void readThroughEntrySurvivesOnlyACommitOfACurrentSnapshot(
      boolean committed, boolean evictedMeanwhile, boolean expectedPresent) {
    var nativeCache = fixture.createCache(CacheConfigs.newReadThroughConfig(new CountingLoader()));
    var readThrough = new TransactionalCache(nativeCache.unwrap(MethodCache.class), this);
    beginTransaction();
    if (evictedMeanwhile) {
      nativeCache.remove("k");
    }

    assertThat(readThrough.readThrough("k")).isEqualTo("loaded k");
    completeTransaction(committed);

    assertThat(nativeCache.containsKey("k")).isEqualTo(expectedPresent);
  }
}
