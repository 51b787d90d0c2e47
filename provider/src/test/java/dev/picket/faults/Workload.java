package dev.picket.faults;

import static dev.picket.faults.RecordedOperation.ABSENT;
import static dev.picket.faults.RecordedOperation.NONE;
import static dev.picket.faults.RecordedOperation.PRESENT;
import static java.util.Objects.requireNonNullElse;

import dev.picket.Invalidation;
import dev.picket.Lookup;
import dev.picket.MethodCache;
import dev.picket.PicketCache;
import dev.picket.faults.RecordedOperation.Kind;
import dev.picket.faults.RecordedOperation.Outcome;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.cache.CacheException;
import javax.cache.CacheManager;

/** Makes one worker's random cache calls, and records each in the {@link HistoryLog}. */
final class Workload {
  // The window of active keys advances with time, so that each key has a final state to audit.
  private static final int KEY_WINDOW_SIZE = 12;
  private static final long NANOS_PER_KEY = 1_200_000_000;
  private static final int SOURCE_KEY_COUNT = 1 << 16;
  private static final int BULK_SIZE = 4;

  private final int worker;
  private final HistoryLog history;
  private final MappedLongArray source;
  private final Map<CacheKind, PicketCache<Long, Long>> caches = new EnumMap<>(CacheKind.class);
  private final AtomicLong valueSequence;
  // Limits the writers per key. Otherwise all writer threads would soon block on one key that a
  // killed worker has locked.
  private final Map<Long, AtomicInteger> writerCountByKey = new ConcurrentHashMap<>();

  Workload(int worker, Path directory, CacheManager manager) {
    this.worker = worker;
    history = new HistoryLog(directory);
    source = new MappedLongArray(directory.resolve("source"), SOURCE_KEY_COUNT);
    valueSequence = new AtomicLong((long) worker << 32);
    for (CacheKind cacheKind : CacheKind.values()) {
      caches.put(cacheKind, cacheKind.createCache(manager));
    }
  }

  PicketCache<Long, Long> getCache(CacheKind cacheKind) {
    return caches.get(cacheKind);
  }

  /** Returns a value that no worker has written. */
  long createValue() {
    return valueSequence.incrementAndGet();
  }

  static long pickKey(RandomGenerator random) {
    return Math.abs(System.nanoTime() / NANOS_PER_KEY) + random.nextInt(KEY_WINDOW_SIZE);
  }

  private static CacheKind pickCacheToRead(RandomGenerator random) {
    return switch (random.nextInt(10)) {
      case 0, 1 -> CacheKind.CLEARED;
      case 2 -> CacheKind.EXPIRING;
      case 3 -> CacheKind.SLIDING;
      case 4 -> CacheKind.SOURCED;
      default -> CacheKind.PLAIN;
    };
  }

  /**
   * Records a memory hit, if there is one. Never blocks, so hits are sampled while other reads wait
   * for a server.
   */
  void peek(RandomGenerator random) {
    peek(pickCacheToRead(random), random);
  }

  void peek(CacheKind cacheKind, RandomGenerator random) {
    long key = pickKey(random);
    long start = System.nanoTime();
    if (caches.get(cacheKind).unwrap(MethodCache.class).peek(key) instanceof MethodCache.Read hit) {
      long offset = history.beginRecord(worker, cacheKind, Kind.HIT, key, NONE, start);
      runAndRecordOutcome(List.of(offset), () -> setObserved(offset, (Long) hit.result()));
    }
  }

  /** Makes a read that calls no loader. */
  void read(RandomGenerator random) {
    CacheKind cacheKind = pickCacheToRead(random);
    var cache = caches.get(cacheKind);
    long key = pickKey(random);
    switch (random.nextInt(50)) {
      case 0 ->
          recordCall(cacheKind, key, NONE, offset -> setObserved(offset, cache.containsKey(key)));
      case 1 -> getAll(cacheKind, key);
      default -> recordCall(cacheKind, key, NONE, offset -> setObserved(offset, cache.get(key)));
    }
  }

  private void getAll(CacheKind cacheKind, long firstKey) {
    Map<Long, Long> offsets = new HashMap<>();
    for (long key = firstKey; key < firstKey + BULK_SIZE; key++) {
      offsets.put(
          key, history.beginRecord(worker, cacheKind, getBulkKind(key, firstKey), key, NONE));
    }
    runAndRecordOutcome(
        offsets.values(),
        () -> {
          Map<Long, Long> found = caches.get(cacheKind).getAll(offsets.keySet());
          offsets.forEach((key, offset) -> setObserved(offset, found.get(key)));
        });
  }

  /** Makes a call that may write, and returns false if it threw. */
  boolean write(RandomGenerator random) {
    long key = pickKey(random);
    AtomicInteger writerCount = writerCountByKey.computeIfAbsent(key, _ -> new AtomicInteger());
    try {
      return writerCount.incrementAndGet() > 2 || write(key, random);
    } finally {
      writerCount.decrementAndGet();
    }
  }

  private boolean write(long key, RandomGenerator random) {
    long value = valueSequence.incrementAndGet();
    return switch (random.nextInt(20)) {
      case 0, 1 -> put(CacheKind.WRITE_ONCE, value, value);
      case 2 -> put(CacheKind.EXPIRING, key, value);
      case 3 -> modifyEntry(CacheKind.SLIDING, key, value, random);
      case 4 -> updateSource(key);
      case 5, 6 -> load(CacheKind.SOURCED, key);
      case 7 -> lookUp(key);
      case 8 -> load(CacheKind.LOADED, key);
      case 9, 10 ->
          random.nextInt(40) > 0
              ? modifyEntry(CacheKind.CLEARED, key, value, random)
              : recordCall(
                  CacheKind.CLEARED,
                  RecordedOperation.ALL_KEYS,
                  ABSENT,
                  _ -> caches.get(CacheKind.CLEARED).clear());
      default -> modifyEntry(CacheKind.PLAIN, key, value, random);
    };
  }

  private boolean put(CacheKind cacheKind, long key, long value) {
    return recordCall(cacheKind, key, value, _ -> caches.get(cacheKind).put(key, value));
  }

  private boolean modifyEntry(CacheKind cacheKind, long key, long value, RandomGenerator random) {
    var cache = caches.get(cacheKind);
    return switch (random.nextInt(12)) {
      case 0 ->
          recordCall(cacheKind, key, ABSENT, offset -> setObserved(offset, cache.remove(key)));
      case 1 ->
          recordCall(
              cacheKind, key, value, offset -> setObserved(offset, cache.getAndPut(key, value)));
      case 2 ->
          recordCall(
              cacheKind, Kind.INSERT, key, value, offset -> putIfAbsent(offset, cache, key, value));
      case 3 -> replace(cacheKind, key, value);
      case 4, 5 -> recordCall(cacheKind, key, value, offset -> invoke(offset, cache, key, value));
      case 6 -> putAll(cacheKind, key);
      default -> put(cacheKind, key, value);
    };
  }

  private void putIfAbsent(long offset, PicketCache<Long, Long> cache, long key, long value) {
    boolean stored = cache.putIfAbsent(key, value);
    setObserved(offset, !stored);
    history.setWritten(offset, stored ? value : NONE);
  }

  private boolean replace(CacheKind cacheKind, long key, long value) {
    var cache = caches.get(cacheKind);
    Long expected = cache.get(key);
    return expected == null
        || recordCall(
            cacheKind,
            key,
            value,
            offset -> {
              if (cache.replace(key, expected, value)) {
                setObserved(offset, expected);
              } else {
                setNotWritten(offset);
              }
            });
  }

  private void invoke(long offset, PicketCache<Long, Long> cache, long key, long value) {
    var runCount = new AtomicInteger();
    Long old =
        cache.invoke(
            key,
            (entry, _) -> {
              runCount.incrementAndGet();
              Long found = entry.getValue();
              entry.setValue(value);
              return found;
            });
    if (runCount.get() != 1) {
      throw new IllegalStateException("Expected 1 entry processor run, but got " + runCount);
    }
    setObserved(offset, old);
  }

  private boolean putAll(CacheKind cacheKind, long firstKey) {
    Map<Long, Long> entries = new HashMap<>();
    Map<Long, Long> offsets = new HashMap<>();
    for (long key = firstKey; key < firstKey + BULK_SIZE; key++) {
      entries.put(key, valueSequence.incrementAndGet());
      offsets.put(
          key,
          history.beginRecord(
              worker, cacheKind, getBulkKind(key, firstKey), key, entries.get(key)));
    }
    return runAndRecordOutcome(offsets.values(), () -> caches.get(cacheKind).putAll(entries));
  }

  private boolean updateSource(long key) {
    return recordCall(
        CacheKind.SOURCED,
        key,
        NONE,
        offset -> {
          try (Invalidation _ = caches.get(CacheKind.SOURCED).beginInvalidation(Set.of(key))) {
            history.setWritten(offset, source.increment(key % SOURCE_KEY_COUNT) + 1);
          }
        });
  }

  private long readSource(CacheKind cacheKind, long key) {
    long offset = history.beginRecord(worker, cacheKind, Kind.LOAD, key, NONE);
    long version = source.get(key % SOURCE_KEY_COUNT) + 1;
    LockSupport.parkNanos(5_000_000);
    history.endRecord(offset, Outcome.RETURNED);
    return version;
  }

  private boolean load(CacheKind cacheKind, long key) {
    return recordCall(
        cacheKind,
        key,
        NONE,
        offset ->
            setObserved(offset, caches.get(cacheKind).get(key, k -> readSource(cacheKind, k))));
  }

  private boolean lookUp(long key) {
    return recordCall(
        CacheKind.SOURCED,
        key,
        NONE,
        offset -> {
          Lookup<Long> lookup = caches.get(CacheKind.SOURCED).lookup(key);
          setObserved(offset, lookup.value());
          if (lookup.value() == null) {
            lookup.fill(readSource(CacheKind.SOURCED, key));
          }
        });
  }

  /**
   * Writes more keys than fit in one page of in-doubt records, to the cache whose other keys must
   * never be lost.
   */
  void putManyUnrecordedKeys() {
    Map<Long, Long> entries =
        LongStream.range(-1300, -100).boxed().collect(Collectors.toMap(key -> key, _ -> 1L));
    runAndRecordOutcome(List.of(), () -> caches.get(CacheKind.WRITE_ONCE).putAll(entries));
  }

  /** Reads {@code count} keys that no worker has used, which adds them to the sharer directory. */
  void readNewKeys(int count) {
    Set<Long> keys =
        Stream.generate(valueSequence::incrementAndGet).limit(count).collect(Collectors.toSet());
    runAndRecordOutcome(List.of(), () -> caches.get(CacheKind.WRITE_ONCE).getAll(keys));
  }

  private static Kind getBulkKind(long key, long firstKey) {
    return key == firstKey ? Kind.CALL : Kind.BULK_ELEMENT;
  }

  long beginRecord(CacheKind cacheKind, Kind kind, long key, long written) {
    return history.beginRecord(worker, cacheKind, kind, key, written);
  }

  void setNotWritten(long offset) {
    history.setWritten(offset, NONE);
  }

  void setObserved(long offset, Long value) {
    history.setObserved(offset, requireNonNullElse(value, ABSENT));
  }

  private void setObserved(long offset, boolean present) {
    history.setObserved(offset, present ? PRESENT : ABSENT);
  }

  boolean recordCall(CacheKind cacheKind, long key, long written, LongConsumer call) {
    return recordCall(cacheKind, Kind.CALL, key, written, call);
  }

  private boolean recordCall(
      CacheKind cacheKind, Kind kind, long key, long written, LongConsumer call) {
    long offset = beginRecord(cacheKind, kind, key, written);
    return runAndRecordOutcome(List.of(offset), () -> call.accept(offset));
  }

  boolean runAndRecordOutcome(Iterable<Long> offsets, Runnable call) {
    Outcome outcome = Outcome.RETURNED;
    try {
      call.run();
    } catch (CacheException _) {
      outcome = Outcome.THREW;
    } catch (RuntimeException e) {
      System.getLogger("workload")
          .log(System.Logger.Level.ERROR, "Cache call threw an unexpected exception", e);
      outcome = Outcome.UNEXPECTED_ERROR;
    }
    for (long offset : offsets) {
      history.endRecord(offset, outcome);
    }
    return outcome == Outcome.RETURNED;
  }
}
