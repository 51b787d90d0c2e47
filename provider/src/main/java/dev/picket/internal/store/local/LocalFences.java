package dev.picket.internal.store.local;

import dev.picket.internal.store.FillBlock;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.KeyHistory;
import dev.picket.internal.store.LoadLock;
import dev.picket.internal.store.LoadLock.AcquireResult;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.WeakValueMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A local cache's fences, load locks and fill blocks, which Redis keeps for a shared cache. */
final class LocalFences {
  private final Clock clock;
  private final ConcurrentMap<Key, Integer> keyBlockCounts = new ConcurrentHashMap<>();
  private final AtomicInteger cacheBlockCount = new AtomicInteger();

  // Fences are weakly referenced. This set retains those whose load lock outlasts its load.
  private final Set<LocalFence> retainedFences = ConcurrentHashMap.newKeySet();

  LocalFences(Clock clock) {
    this.clock = clock;
  }

  /** The fences of one generation of entries. The map is created by the first load. */
  static final class Table {
    private volatile @Nullable WeakValueMap<Key, LocalFence> fences;

    private synchronized WeakValueMap<Key, LocalFence> getOrCreateMap() {
      var map = fences;
      if (map == null) {
        map = new WeakValueMap<>();
        fences = map;
      }
      return map;
    }

    boolean isValid(Key key, FillCondition.Fence fence) {
      var map = fences;
      return map != null && fence.equals(map.get(key));
    }

    boolean isLoadLocked(Key key, long now) {
      var map = fences;
      return map != null && map.get(key) instanceof LocalFence fence && !fence.isUnlocked(now);
    }

    void invalidate(Key key, KeyHistory history) {
      var map = fences;
      if (map != null && map.remove(key) instanceof LocalFence fence) {
        fence.history = history;
      }
    }
  }

  private static final class LocalFence implements FillCondition.Fence {
    /** Set by the write or fill that invalidates this fence. A clear replaces its table instead. */
    volatile KeyHistory history = KeyHistory.UNKNOWN;

    private @Nullable LoadLock owner;
    private long lockedUntil = Clock.PAST;

    synchronized boolean tryLock(LoadLock loadLock, long now, long until) {
      if (now < lockedUntil) {
        return false;
      }
      owner = loadLock;
      lockedUntil = until;
      return true;
    }

    synchronized void unlockAt(LoadLock loadLock, long until) {
      if (loadLock.equals(owner)) {
        owner = null;
        lockedUntil = until;
      }
    }

    synchronized boolean isUnlocked(long now) {
      return now >= lockedUntil;
    }
  }

  /** Gets or creates a key's fence. Must precede the read of the entry. */
  FillCondition getFence(Table table, Key key) {
    var map = table.fences;
    var fence = (map != null ? map : table.getOrCreateMap()).getOrCreate(key, LocalFence::new);
    // Checked second: if this misses a new fill block, that block's removal invalidates the fence.
    return isBlocked(key) ? FillCondition.Unfenced.BLOCKED : fence;
  }

  static KeyHistory getHistory(FillCondition.Fence invalidated) {
    return ((LocalFence) invalidated).history;
  }

  boolean isBlocked(Key key) {
    return cacheBlockCount.get() > 0 || keyBlockCounts.containsKey(key);
  }

  FillBlock blockFills(List<Key> keys) {
    keys.forEach(key -> keyBlockCounts.merge(key, 1, Integer::sum));
    return () ->
        keys.forEach(key -> keyBlockCounts.computeIfPresent(key, (_, n) -> n > 1 ? n - 1 : null));
  }

  FillBlock blockAllFills() {
    cacheBlockCount.incrementAndGet();
    return cacheBlockCount::decrementAndGet;
  }

  LoadLock acquireLoadLock(Table table, List<LoadLock.Request> requests, Duration ttl) {
    var loadLock = new LocalLoadLock();
    long now = clock.now();
    long until = Clock.addSaturated(now, TimeUnit.NANOSECONDS.convert(ttl));
    for (LoadLock.Request request : requests) {
      var fence = (LocalFence) request.fence();
      if (!table.isValid(request.key(), fence)) {
        loadLock.results.add(AcquireResult.SUPERSEDED);
      } else if (fence.tryLock(loadLock, now, until)) {
        loadLock.results.add(AcquireResult.GRANTED);
        loadLock.granted.add(fence);
      } else {
        loadLock.results.add(AcquireResult.BUSY);
      }
    }
    return loadLock;
  }

  void sweep() {
    retainedFences.removeIf(fence -> fence.isUnlocked(clock.now()));
  }

  private final class LocalLoadLock implements LoadLock {
    private final List<AcquireResult> results = new ArrayList<>(1);
    private final List<LocalFence> granted = new ArrayList<>(1);

    @Override
    public AcquireResult getResult(int requestIndex) {
      return results.get(requestIndex);
    }

    @Override
    public void releaseAfter(Duration duration) {
      long until = Clock.addSaturated(clock.now(), TimeUnit.NANOSECONDS.convert(duration));
      granted.forEach(fence -> fence.unlockAt(this, until));
      retainedFences.addAll(granted);
    }

    @Override
    public void markConsumed() {
      granted.clear();
    }

    @Override
    public void close() {
      granted.forEach(fence -> fence.unlockAt(this, Clock.PAST));
    }
  }
}
