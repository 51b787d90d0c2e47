package dev.picket.internal.store.shared;

import static java.util.Objects.requireNonNull;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.RedisLock;
import dev.picket.internal.cluster.lock.RowWriter;
import dev.picket.internal.cluster.recovery.FailedWriteReporter;
import dev.picket.internal.cluster.recovery.InDoubtRecovery;
import dev.picket.internal.key.Digest;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.EntryStore.StoredRow;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Moves the hard deadlines of rows on access. A later deadline applies on this instance
 * immediately, and is stored in the background. An earlier one is a write.
 */
final class AccessExpiryUpdater implements AutoCloseable {
  private static final int EXTENSIONS_PER_DURATION = 10;

  /** Past this many pending extensions, new ones are due at once, and failed ones are dropped. */
  private static final int MAX_DEFERRED = 10_000;

  private static final long MAX_BATCH_BYTES = 8L << 20;

  /** The error of converting a deadline to wall-clock time and back. */
  private static final Duration ROUNDING = Duration.ofMillis(2);

  /** How long past a row's deadline an access from before it is still stored. */
  private static final Duration GRACE_PERIOD = Duration.ofSeconds(5);

  private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration RETRY_WHEN_LOCKED = Duration.ofMillis(5);
  private static final Duration RETRY_IN_OUTAGE = Duration.ofMillis(250);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /** A deadline to store in a row that still has {@code version}. It does not retain the value. */
  private record Extension(long version, long hardAt, long dueAt, int weight) {
    Extension merge(Extension other) {
      Extension later =
          version > other.version || (version == other.version && hardAt > other.hardAt)
              ? this
              : other;
      return new Extension(later.version, later.hardAt, Math.min(dueAt, other.dueAt), later.weight);
    }
  }

  private record ScheduledDigest(Digest digest, long dueAt, Clock clock) implements Delayed {
    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(dueAt - clock.now(), TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.compare(dueAt, ((ScheduledDigest) other).dueAt);
    }
  }

  private final StoreSpec spec;
  private final EntryStore rows;
  private final RowWriter rowWriter;
  private final InDoubtRecovery recovery;
  private final FailedWriteReporter failedWrites;
  private final Executor executor;
  private final NearCache nearCache;
  private final Clock clock;

  /** Each digest is also in {@code schedule}, or in the batch that is being stored. */
  private final ConcurrentMap<Digest, Extension> pending = new ConcurrentHashMap<>();

  private final DelayQueue<ScheduledDigest> schedule = new DelayQueue<>();
  private final AtomicBoolean workerRunning = new AtomicBoolean();
  private volatile boolean closed;

  AccessExpiryUpdater(
      StoreSpec spec,
      EntryStore rows,
      RowWriter rowWriter,
      InDoubtRecovery recovery,
      FailedWriteReporter failedWrites,
      Executor executor,
      NearCache nearCache) {
    this.spec = spec;
    this.rows = rows;
    this.rowWriter = rowWriter;
    this.recovery = recovery;
    this.failedWrites = failedWrites;
    this.executor = executor;
    this.nearCache = nearCache;
    clock = spec.clock();
  }

  /** Moves the hard deadline of {@code cached} to {@code now + durationNanos}. */
  void recordAccess(NearCacheEntry cached, long now, long durationNanos) {
    if (!tryRecordAccess(cached, now, durationNanos)) {
      long later = clock.now();
      // A nested call may hold the key's lock, which shortenDeadline() needs.
      Executor target = ReentrancyContext.isNested() ? executor : Runnable::run;
      target.execute(() -> shortenDeadline(cached, Clock.addSaturated(later, durationNanos)));
    }
  }

  /** Makes no network call. Returns false if the access shortens the deadline. */
  boolean tryRecordAccess(NearCacheEntry cached, long now, long durationNanos) {
    // A stale value of now must not undo an extension by another thread's access.
    return tryExtend(cached, now, durationNanos) || tryExtend(cached, clock.now(), durationNanos);
  }

  private boolean tryExtend(NearCacheEntry cached, long now, long durationNanos) {
    long previous = cached.getHardDeadline();
    long hardAt = Clock.addSaturated(now, durationNanos);
    if (hardAt <= previous) {
      return previous - hardAt <= Math.min(ROUNDING.toNanos(), durationNanos);
    }
    if (hardAt - previous > durationNanos / Store.ACCESS_PRECISION) {
      cached.setHardDeadline(hardAt);
      // Due when a tenth of the duration has been used, so a hot row is not rewritten more often.
      long dueAt =
          pending.size() < MAX_DEFERRED
              ? previous - durationNanos + durationNanos / EXTENSIONS_PER_DURATION
              : now;
      addExtension(
          cached.digest,
          new Extension(cached.version, hardAt, Math.max(dueAt, Clock.PAST), cached.getWeight()));
    }
    return true;
  }

  private void addExtension(Digest digest, Extension added) {
    var needsScheduling = new AtomicBoolean();
    pending.compute(
        digest,
        (_, previous) -> {
          needsScheduling.set(previous == null || added.dueAt < previous.dueAt);
          return previous == null ? added : previous.merge(added);
        });
    if (needsScheduling.get()) {
      schedule.add(new ScheduledDigest(digest, added.dueAt, clock));
      startWorker();
    }
  }

  /** Applies a pending extension to an entry that was just read. */
  void applyPending(NearCacheEntry cached) {
    if (pending.get(cached.digest) instanceof Extension extension
        && extension.version == cached.version
        && extension.hardAt > cached.getHardDeadline()) {
      cached.setHardDeadline(extension.hardAt);
    }
  }

  private void startWorker() {
    if (!closed && !workerRunning.get() && workerRunning.compareAndSet(false, true)) {
      executor.execute(this::runWorker);
    }
  }

  private void runWorker() {
    try {
      while (!closed && !schedule.isEmpty()) {
        if (schedule.poll(POLL_INTERVAL.toNanos(), TimeUnit.NANOSECONDS)
            instanceof ScheduledDigest first) {
          List<ScheduledDigest> due = new ArrayList<>(List.of(first));
          schedule.drainTo(due, Batches.MAX_SIZE - 1);
          storeOrReschedule(Lists.map(due, ScheduledDigest::digest));
        }
      }
    } catch (InterruptedException _) {
      // Only this class has the thread, and the next worker takes over.
    } finally {
      workerRunning.set(false);
      if (!schedule.isEmpty()) {
        startWorker();
      }
    }
  }

  private void storeOrReschedule(List<Digest> digests) {
    Duration delay = RETRY_WHEN_LOCKED;
    Map<Digest, Extension> stored = Map.of();
    try {
      stored = storeExtensions(digests);
    } catch (CacheUnavailableException _) {
      delay = RETRY_IN_OUTAGE;
      if (pending.size() > MAX_DEFERRED
          && !recovery.canWrite(new Target(spec.name(), digests.getFirst()))) {
        digests.forEach(pending::remove);
      }
    } finally {
      long now = clock.now();
      for (Digest digest : Set.copyOf(digests)) {
        Extension storedExtension = stored.get(digest);
        if (pending.computeIfPresent(
                digest, (_, latest) -> latest.equals(storedExtension) ? null : latest)
            != null) {
          // An access during the write is due a tenth of the duration later.
          long durationNanos =
              storedExtension == null
                  ? delay.toNanos()
                  : Math.max(0, storedExtension.hardAt - now) / EXTENSIONS_PER_DURATION;
          schedule.add(new ScheduledDigest(digest, Clock.addSaturated(now, durationNanos), clock));
        }
      }
    }
  }

  /**
   * Stores the pending extensions of those {@code digests} that are not locked, up to {@code
   * MAX_BATCH_BYTES}, and returns them. An extension makes no cached entry stale, so nothing is
   * revoked and the version is kept.
   */
  private Map<Digest, Extension> storeExtensions(List<Digest> digests) {
    Map<Digest, Extension> extensions = new HashMap<>();
    long bytes = 0;
    for (Digest digest : digests) {
      if (bytes < MAX_BATCH_BYTES && pending.get(digest) instanceof Extension extension) {
        extensions.put(digest, extension);
        bytes += extension.weight;
      }
    }
    if (extensions.isEmpty()) {
      return extensions;
    }
    var request =
        RedisLock.Request.of(
            Lists.map(List.copyOf(extensions.keySet()), key -> new Target(spec.name(), key)),
            RedisLock.Mode.TRY);
    try (RedisLock lock = recovery.repairAndLock(request, Deadline.after(LOCK_TIMEOUT))) {
      List<Digest> locked = Target.getDigests(lock.getLockedTargets());
      extensions.keySet().retainAll(locked);
      if (lock.isHeld()) {
        List<@Nullable StoredRow> storedRows = rows.readRows(spec.name(), locked);
        List<EntryStore.Mutation> mutations = new ArrayList<>();
        for (int i = 0; i < locked.size(); i++) {
          Digest digest = locked.get(i);
          if (extendRow(digest, storedRows.get(i), requireNonNull(extensions.get(digest)))
              instanceof EntryStore.Put put) {
            mutations.add(put);
          }
        }
        rowWriter.writeRows(lock, mutations, Function.identity());
        lock.confirmAndUnlock();
      }
    }
    return extensions;
  }

  /** Returns the write that applies {@code extension} to a row, or null if none is needed. */
  private EntryStore.@Nullable Put extendRow(
      Digest digest, @Nullable StoredRow stored, Extension extension) {
    EntryRow row = parseVersion(digest, stored, extension.version);
    if (stored == null) {
      // The row has been evicted or has expired, and hits must not keep its copy in service.
      nearCache.revokeKey(digest, null);
      return null;
    }
    if (row == null) {
      return null;
    }
    // A write that finds a row expired deletes it, so this revives none that a write has seen.
    if (row.hardAt() < clock.currentTimeMillis() - GRACE_PERIOD.toMillis()) {
      nearCache.revokeKey(digest, null);
      return null;
    }
    long hardAt = clock.toWallMillis(extension.hardAt);
    return row.hardAt() < hardAt
        ? row.withHardDeadline(row.version(), hardAt).toPut(digest, stored.key())
        : null;
  }

  /** Sets the row's deadline to {@code hardAt}, if it still has the version of {@code cached}. */
  private void shortenDeadline(NearCacheEntry cached, long hardAt) {
    List<Target> targets = List.of(new Target(spec.name(), cached.digest));
    var request = RedisLock.Request.of(targets, RedisLock.Mode.DECIDE);
    try (RedisLock lock = recovery.repairAndLock(request, Deadline.after(Deadline.CALL_TIMEOUT))) {
      StoredRow stored = rows.readRows(spec.name(), List.of(cached.digest)).getFirst();
      if (stored == null) {
        // The row may have been evicted, while its copies still have the later deadline.
        lock.revokeAndAwaitAcks(targets);
      } else if (parseVersion(cached.digest, stored, cached.version) instanceof EntryRow row
          && !cached.isExpired(clock)) {
        lock.revokeAndAwaitAcks(targets);
        var shortened = row.withHardDeadline(lock.getToken(), clock.toWallMillis(hardAt));
        rowWriter.writeRows(
            lock, List.of(shortened), item -> item.toPut(cached.digest, stored.key()));
      }
      lock.confirmAndUnlock();
    } catch (CacheUnavailableException e) {
      // The read has its value. The entry must not outlive the deadline that it was given.
      var _ = failedWrites.reportFailure(targets, e);
    }
  }

  private static @Nullable EntryRow parseVersion(
      Digest digest, @Nullable StoredRow stored, long version) {
    try {
      EntryRow row = stored == null ? null : EntryRow.parse(digest, stored.entry());
      return row != null && row.version() == version ? row : null;
    } catch (UndecodableException _) {
      return null;
    }
  }

  /** Stores every pending extension, unless a server is down. */
  @Override
  public void close() {
    closed = true;
    var deadline = Deadline.after(Deadline.CALL_TIMEOUT);
    try {
      do {
        for (List<Digest> batch : Batches.of(List.copyOf(pending.keySet()))) {
          if (!deadline.isExpired()) {
            storeExtensions(batch).forEach(pending::remove);
          }
        }
      } while (!pending.isEmpty() && deadline.backOff(RETRY_WHEN_LOCKED));
    } catch (CacheUnavailableException _) {
      // The rows keep their deadlines.
    }
  }
}
