package dev.picket.faults;

import static dev.picket.faults.RecordedOperation.NONE;

import dev.picket.EntryOptions;
import dev.picket.PicketCache;
import dev.picket.PicketManager;
import dev.picket.faults.RecordedOperation.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** Makes one worker's random calls with tags and with per-entry TTLs. */
final class OptionsWorkload {
  private static final List<CacheKind> TAGGED_KINDS =
      List.of(CacheKind.TAGGED, CacheKind.TAGGED_UNSHARED);
  private static final List<CacheKind> KINDS =
      List.of(CacheKind.TAGGED, CacheKind.TAGGED_UNSHARED, CacheKind.OWN_TTL);
  private static final EntryOptions OWN_TTL = EntryOptions.defaults().withHardTtl(CacheKind.TTL);
  private static final int KEYS_PER_TAG = 4;
  private static final int SOURCE_SIZE = 1 << 16;

  private final Workload workload;
  private final PicketManager manager;

  /** The version of each group of keys, which share a tag. */
  private final MappedLongArray source;

  OptionsWorkload(Workload workload, Path directory, PicketManager manager) {
    this.workload = workload;
    this.manager = manager;
    source = new MappedLongArray(directory.resolve("tagged-source"), SOURCE_SIZE);
  }

  private static long getGroup(long key) {
    return key / KEYS_PER_TAG % SOURCE_SIZE;
  }

  private static String getTag(long key) {
    return "group:" + getGroup(key);
  }

  private static CacheKind pickKind(List<CacheKind> kinds, RandomGenerator random) {
    return kinds.get(random.nextInt(kinds.size()));
  }

  /** As {@link Workload#peek}. */
  void peek(RandomGenerator random) {
    workload.peek(pickKind(KINDS, random), random);
  }

  /** Makes one call, and returns false if it threw. */
  boolean call(RandomGenerator random) {
    long key = Workload.pickKey(random);
    return switch (random.nextInt(10)) {
      case 0 -> updateSource(key);
      case 1, 2 -> writeWithOwnTtl(key, random);
      case 3 -> {
        CacheKind cacheKind = pickKind(KINDS, random);
        yield recordRead(cacheKind, key, cache -> cache.get(key));
      }
      default -> load(pickKind(TAGGED_KINDS, random), key, random);
    };
  }

  /** Records the update as a write of each key of the group, in both caches. */
  private boolean updateSource(long key) {
    long version = source.increment(getGroup(key)) + 1;
    long firstKey = key - key % KEYS_PER_TAG;
    List<Long> offsets = new ArrayList<>();
    for (CacheKind cacheKind : TAGGED_KINDS) {
      for (long member = firstKey; member < firstKey + KEYS_PER_TAG; member++) {
        Kind kind = offsets.isEmpty() ? Kind.CALL : Kind.BULK_ELEMENT;
        offsets.add(workload.beginRecord(cacheKind, kind, member, version));
      }
    }
    return workload.runAndRecordOutcome(offsets, () -> manager.invalidateTag(getTag(key)));
  }

  private Long readSource(long key) {
    long version = source.get(getGroup(key)) + 1;
    LockSupport.parkNanos(5_000_000);
    return version;
  }

  private boolean load(CacheKind cacheKind, long key, RandomGenerator random) {
    var options = EntryOptions.defaults().withTags("never invalidated", getTag(key));
    int form = random.nextInt(4);
    return recordRead(
        cacheKind,
        key,
        cache ->
            switch (form) {
              case 0 -> cache.get(key, this::readSource, options);
              case 1 -> cache.async().get(key, this::readSource, options).join();
              case 2 ->
                  cache.getAll(Set.of(key), _ -> Map.of(key, readSource(key)), options).get(key);
              default ->
                  cache.getOrLoad(
                      key,
                      (_, context) -> {
                        Long version = readSource(key);
                        context.setOptions(options);
                        return version;
                      });
            });
  }

  private boolean recordRead(
      CacheKind cacheKind, long key, Function<PicketCache<Long, Long>, Long> read) {
    return workload.recordCall(
        cacheKind,
        key,
        NONE,
        offset -> workload.setObserved(offset, read.apply(workload.getCache(cacheKind))));
  }

  /** A replacement keeps the deadline, so no value is read later than one TTL after its write. */
  private boolean writeWithOwnTtl(long key, RandomGenerator random) {
    var cache = workload.getCache(CacheKind.OWN_TTL);
    long value = workload.createValue();
    boolean replaces = random.nextBoolean();
    return workload.recordCall(
        CacheKind.OWN_TTL,
        key,
        value,
        offset -> {
          if (!replaces) {
            cache.put(key, value, OWN_TTL);
          } else if (!cache.replace(key, value)) {
            workload.setNotWritten(offset);
          }
        });
  }
}
