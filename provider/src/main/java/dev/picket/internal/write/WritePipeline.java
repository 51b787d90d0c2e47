package dev.picket.internal.write;

import dev.picket.EntryReport.Tier;
import dev.picket.internal.copy.ValueTooLargeException;
import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.expiry.ExpiryCalculator;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.stats.CallType;
import dev.picket.internal.store.ChangeEvent;
import dev.picket.internal.store.CompareAndSetStore;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.OptimisticTransaction;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.StoreWriter;
import dev.picket.internal.store.Transaction;
import dev.picket.internal.store.Transaction.Intent;
import dev.picket.internal.store.Value;
import dev.picket.internal.store.Write;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Clock;
import dev.picket.internal.write.WriteThrough.Form;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import javax.cache.CacheException;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/**
 * Applies every change to a cache, in one order: validate, copy, lock, decide, call the writer,
 * commit, queue events, unlock, record statistics, await listeners. With no writer, listener or
 * entry processor to run, an operation on an entry in memory may complete without a lock.
 */
public final class WritePipeline {
  private static final Object NEEDS_LOCK = new Object();

  private final StoreSpec spec;
  private final Store store;
  private final ExpiryCalculator expiry;
  private final EventDispatcher dispatcher;
  private final CacheStatistics statistics;
  private final @Nullable WriteThrough writeThrough;
  private final @Nullable CompareAndSetStore casStore;
  private final ActiveWrites activeWrites;
  private final BatchDispatcher batches;

  /** {@code writer} is null unless the cache is write-through. */
  public WritePipeline(
      StoreSpec spec,
      Store store,
      ExpiryCalculator expiry,
      EventDispatcher dispatcher,
      @Nullable CacheWriter<Object, Object> writer) {
    this.spec = spec;
    this.store = store;
    this.expiry = expiry;
    this.dispatcher = dispatcher;
    statistics = spec.statistics();
    writeThrough = writer == null ? null : new WriteThrough(writer, spec, store);
    casStore = writer == null && store instanceof CompareAndSetStore cas ? cas : null;
    activeWrites = new ActiveWrites(spec.name());
    batches =
        new BatchDispatcher(
            store,
            activeWrites,
            this::selectThreads,
            (batch, intent) -> runBatch(batch, intent, Form.BULK));
  }

  /** Validates and copies a key that is to be written. */
  public Key createKey(Object userKey) {
    Key key = store.createKey(spec.checkKey(userKey));
    rejectReentry(key);
    return key;
  }

  /** Validates and copies a value. */
  public Value createValue(Object value) {
    return store.createValue(spec.checkValue(value));
  }

  /** As {@link #createValue}, in a call that overwrites {@code keys} whatever their values are. */
  public Value createReplacement(List<Key> keys, Object value) {
    try {
      return createValue(value);
    } catch (ValueTooLargeException e) {
      throw rejectReplacement(keys, e);
    }
  }

  /** Removes the entries that a rejected value was to replace, and returns {@code rejection}. */
  public ValueTooLargeException rejectReplacement(
      List<Key> keys, ValueTooLargeException rejection) {
    // The older value is outdated, unless only the CacheWriter changes the system of record.
    if (writeThrough == null) {
      invalidate(keys);
    }
    return rejection;
  }

  public boolean isWriteThrough() {
    return writeThrough != null;
  }

  /** Throws if a write of {@code key} (null: of all keys) would wait for this thread's own lock. */
  public void rejectReentry(@Nullable Key key) {
    if (ReentrancyContext.isLockHeld(store, key)) {
      throw new IllegalStateException(
          "A loader, entry processor or CacheWriter of cache '%s' cannot %s while it runs"
              .formatted(spec.name(), key == null ? "clear that cache" : "write its own key"));
    }
  }

  @SuppressWarnings({"unchecked", "NullAway", "ReferenceEquality"}) // The result is an R.
  public <R extends @Nullable Object> R execute(Key key, Operation<R> operation) {
    Object result = tryRunUnlocked(key, operation, spec.clock());
    return (R) (result == NEEDS_LOCK ? runLocked(key, operation) : result);
  }

  private @Nullable Object runLocked(Key key, Operation<?> operation) {
    var pending = new PendingOperation(key, null, operation);
    spec.calls().recordTask(CallType.WRITE, 1, () -> runSingle(pending));
    return pending.getResult();
  }

  private void runSingle(PendingOperation pending) {
    activeWrites.run(() -> runBatch(List.of(pending), pending.operation.intent(), Form.SINGLE));
  }

  /** Runs one batch of entry processors, in order and in this thread. Each may fail separately. */
  public void executeEach(List<PendingOperation> batch, Executor workers) {
    Executor tracedWorkers = spec.calls().getTracing().wrapExecutor(workers);
    spec.calls().recordTask(CallType.WRITE, batch.size(), () -> runEach(batch, tracedWorkers));
  }

  private void runEach(List<PendingOperation> batch, Executor workers) {
    if (store instanceof DistributedStore
        && batch.size() > 1
        && selectThreads() == StoreWriter.Threads.ANY) {
      ProcessorBatch.run(batch, this::runIsolated, workers);
    } else {
      batch.forEach(this::runIsolated);
    }
  }

  /** Another thread has no bindings of this one, in which a CacheWriter has to run too. */
  private StoreWriter.Threads selectThreads() {
    return writeThrough == null && !ReentrancyContext.isNested() && !EventDispatcher.isUnawaited()
        ? StoreWriter.Threads.ANY
        : StoreWriter.Threads.CALLER;
  }

  private void runIsolated(PendingOperation pending) {
    try {
      runSingle(pending);
    } catch (CacheException e) {
      pending.failure = e;
    }
  }

  /**
   * Returns the result of {@code operation}, or changes nothing and returns {@link #NEEDS_LOCK}.
   */
  private @Nullable Object tryRunUnlocked(Key key, Operation<?> operation, Clock clock) {
    CompareAndSetStore cas = dispatcher.hasListeners() ? null : casStore;
    // A conditional write whose condition is false is only a read, which any store can serve.
    if (operation instanceof EntryProcessorOperation
        || (cas == null && operation.intent() == Intent.OVERWRITE)) {
      return NEEDS_LOCK;
    }
    long start = statistics.startTimer();
    MemoryEntry entry = store.getIfFresh(key.getMapKey(), clock);
    if (entry == null) {
      return NEEDS_LOCK;
    }
    Decision<?> decision = operation.decide(entry);
    Change change = decision.change();
    Write write = cas == null ? null : planWrite(change, entry, entry, clock);
    if (!(change instanceof Change.Keep)
        && (cas == null || write == null || !cas.compareAndSet(key, entry, write))) {
      return NEEDS_LOCK;
    }
    decision.recordLookup(statistics, entry, Tier.MEMORY);
    statistics.recordWrites(decision.countPuts(write), decision.countRemovals(write, entry), start);
    recordAccess(change, entry);
    return decision.result();
  }

  /** Runs only puts or only removals. After a writer's or listener's failure the rest still run. */
  public void executeAll(List<Key> keys, IntFunction<Operation<?>> operations) {
    executeAll(keys, operations, activeWrites::run);
  }

  @SuppressWarnings("ReferenceEquality") // NEEDS_LOCK is a sentinel.
  private void executeAll(List<Key> keys, IntFunction<Operation<?>> operations, Executor tracker) {
    Map<Key, PendingOperation> remaining = new LinkedHashMap<>();
    Clock clock = spec.clock();
    for (int i = 0; i < keys.size(); i++) {
      clock = i % Batches.MAX_SIZE == 0 ? spec.clock().toFixedClock() : clock;
      Key key = keys.get(i);
      Operation<?> operation = operations.apply(i);
      // Of two equal keys, the later one's operation wins.
      if (remaining.containsKey(key) || tryRunUnlocked(key, operation, clock) == NEEDS_LOCK) {
        remaining.put(key, new PendingOperation(key, null, operation));
      }
    }
    if (!remaining.isEmpty()) {
      Runnable write = () -> batches.runOverwrites(new ArrayList<>(remaining.values()));
      spec.calls().recordTask(CallType.WRITE, remaining.size(), () -> tracker.execute(write));
    }
  }

  /** Removes entries without the writer. An invalidation may call this after {@link #close}. */
  public void invalidate(List<Key> keys) {
    executeAll(keys, _ -> Change.Remove.BY_SOURCE, activeWrites::runEvenIfClosed);
  }

  /** Applies {@code change} if {@code fence} is still valid, and returns whether it did. */
  public boolean fill(Key key, FillCondition.Fence fence, Change change) {
    return fill(List.of(new PendingOperation(key, fence, change)));
  }

  /** Runs the operations whose fences are still valid, and returns whether all of them ran. */
  public boolean fill(List<PendingOperation> operations) {
    return runFenced(operations, Intent.FILL);
  }

  boolean runFenced(List<PendingOperation> operations, Intent intent) {
    CallType type = intent == Intent.FILL ? CallType.FILL : CallType.WRITE;
    return operations.isEmpty()
        || spec.calls()
            .recordCall(type, operations.size(), () -> batches.runFenced(operations, intent));
  }

  /** Removes expired entries, with events. After a failure a later sweep finds them again. */
  public void removeExpired(List<Key> keys) {
    batches.removeExpired(keys);
  }

  public void clear() {
    rejectReentry(null);
    activeWrites.run(store::clear);
  }

  /** Rejects further writes, and awaits those in progress, which would otherwise end in doubt. */
  public void close() {
    activeWrites.close();
  }

  /** Whether a writer, a listener or the statistics have to observe each removal. */
  public boolean needsEachRemoval() {
    return writeThrough != null
        || statistics.isEnabled()
        || dispatcher.hasListeners()
        || (store instanceof DistributedStore shared && shared.hasRemoteListeners());
  }

  private void runBatch(List<PendingOperation> batch, Intent intent, Form form) {
    long start = statistics.startTimer();
    if (tryRunOptimistically(batch, intent, start)) {
      return;
    }
    CacheException writerFailure = null;
    var deliveries = EventDispatcher.PendingDeliveries.NONE;
    boolean needsEntry = dispatcher.hasListeners() || needsEntry(batch.getFirst().operation);
    for (int i = 0; i < batch.size(); i++) {
      batch.get(i).needsEntry = needsEntry;
    }
    try (Transaction transaction = store.lock(batch, intent, ReentrancyContext.getNesting())) {
      var shared = transaction instanceof Transaction.Distributed distributed ? distributed : null;
      boolean observed =
          dispatcher.hasListeners() || (shared != null && shared.hasRemoteListeners());
      if (observed || needsEntry) {
        transaction.read();
      }
      // A batch of several keys has no entry processor, so one clock read serves all of them.
      Clock clock = batch.size() == 1 ? spec.clock() : spec.clock().toFixedClock();
      for (int i = 0; i < batch.size(); i++) {
        PendingOperation pending = batch.get(i);
        if (pending.decisionExecutor instanceof Executor executor) {
          executor.execute(() -> decide(pending, clock));
        } else {
          decide(pending, clock);
        }
      }
      if (shared != null) {
        shared.revoke();
      }
      if (writeThrough != null) {
        writerFailure = writeThrough.apply(batch, form);
      }
      transaction.write();
      List<ChangeEvent> events = observed ? collectEvents(batch) : List.of();
      if (!events.isEmpty() && dispatcher.hasListeners()) {
        // Queued under the lock and after other instances' events, so in order for each key.
        if (shared != null) {
          shared.prepareToQueueEvents();
        }
        deliveries = dispatcher.enqueue(events);
      }
      if (shared != null) {
        shared.confirm(events);
      }
    }
    if (statistics.isEnabled()) {
      recordStatistics(batch, start);
    }
    recordAccess(batch.getFirst().getChange(), batch.getFirst().live);
    deliveries.await();
    if (writerFailure != null) {
      throw writerFailure;
    }
  }

  /** Returns false, having changed nothing, if the batch needs locks and must be decided again. */
  private boolean tryRunOptimistically(List<PendingOperation> batch, Intent intent, long start) {
    Operation<?> first = batch.getFirst().operation;
    if (writeThrough != null
        || dispatcher.hasListeners()
        || first instanceof EntryProcessorOperation
        || !(store instanceof DistributedStore shared)) {
      return false;
    }
    try (OptimisticTransaction transaction = shared.beginOptimistic(batch, intent)) {
      if (transaction == null || (needsEntry(first) && !transaction.tryRead())) {
        return false;
      }
      Clock clock = spec.clock().toFixedClock();
      batch.forEach(pending -> decide(pending, clock));
      if (!transaction.tryWrite()) {
        batch.forEach(PendingOperation::reset);
        return false;
      }
    }
    if (statistics.isEnabled()) {
      recordStatistics(batch, start);
    }
    recordAccess(batch.getFirst().getChange(), batch.getFirst().live);
    return true;
  }

  private boolean needsEntry(Operation<?> operation) {
    if (operation instanceof Change.Put(_, var origin, _)) {
      return origin == Change.Origin.CALLER
          ? !expiry.ignoresOldEntry()
          : origin == Change.Origin.LOAD_ALL;
    }
    return operation != Change.Remove.BY_SOURCE;
  }

  private void decide(PendingOperation pending, Clock clock) {
    if (pending.superseded) {
      return;
    }
    MemoryEntry current = pending.current;
    MemoryEntry live = current == null || current.isExpired(clock) ? null : current;
    Operation<?> operation = pending.operation;
    Decision<?> decision;
    if (operation instanceof EntryProcessorOperation) {
      decision =
          ReentrancyContext.enter(store, List.of(pending.key)).call(() -> operation.decide(live));
    } else {
      decision =
          pending.undecodable != null ? operation.decideUndecodable() : operation.decide(live);
    }
    pending.live = live;
    pending.decision = decision;
    // Without the delete, an entry whose tag version was only thought lost could reappear, and the
    // copies of an evicted row would outlive a conditional write that found none.
    boolean mayBeEvicted =
        operation.intent() == Intent.DECIDE
            && current == null
            && pending.undecodable == null
            && store instanceof DistributedStore shared
            && shared.canEvictRows();
    pending.write =
        (pending.outdated || mayBeEvicted) && !(decision.change() instanceof Change.Put)
            ? Write.Delete.INSTANCE
            : planWrite(decision.change(), current, live, clock);
  }

  private @Nullable Write planWrite(
      Change change, @Nullable MemoryEntry current, @Nullable MemoryEntry live, Clock clock) {
    if (change instanceof Change.Put(Value value, Change.Origin origin, EntryMetadata metadata)) {
      return switch (origin) {
        case CALLER -> expiry.planPut(value, metadata, live, clock);
        case SOURCE -> expiry.planLoad(value, metadata, null, clock);
        case LOAD_ALL -> expiry.planLoad(value, metadata, live, clock);
      };
    }
    boolean expired = current != null && live == null;
    // With access expiry, a pending extension must not revive an entry that was treated as absent.
    boolean delete =
        change instanceof Change.Keep
            ? expired && expiry.hasAccessExpiry()
            : expired || change != Change.Remove.IF_EXPIRED;
    return delete ? Write.Delete.INSTANCE : null;
  }

  private static List<ChangeEvent> collectEvents(List<PendingOperation> batch) {
    List<ChangeEvent> events = new ArrayList<>();
    batch.forEach(pending -> pending.addEvents(events));
    return events;
  }

  private void recordStatistics(List<PendingOperation> batch, long start) {
    int putCount = 0;
    int removalCount = 0;
    for (PendingOperation pending : batch) {
      if (pending.decision instanceof Decision<?> decision) {
        decision.recordLookup(statistics, pending.live, pending.tier);
        decision.recordFill(statistics, pending.write);
        putCount += decision.countPuts(pending.write);
        removalCount += decision.countRemovals(pending.write, pending.live);
      }
    }
    statistics.recordWrites(putCount, removalCount, start);
  }

  private void recordAccess(Change change, @Nullable MemoryEntry entry) {
    if (change == Change.Keep.ACCESSED && entry != null) {
      expiry.recordAccess(store, entry, spec.clock());
    }
  }
}
