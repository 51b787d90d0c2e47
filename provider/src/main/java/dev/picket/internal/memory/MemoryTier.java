package dev.picket.internal.memory;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One cache's entries in memory, bounded by its {@link MemoryBudget}. It ignores deadlines, so
 * {@link #get} reads no clock. A cache is cleared by replacing its tier, in constant time.
 */
@SuppressWarnings({"unchecked", "ReferenceEquality"}) // Every entry of a node is an E.
public final class MemoryTier<E extends MemoryEntry> implements AutoCloseable {
  /** Called by {@link #swap} under the node's monitor, which excludes other changes to the key. */
  public interface SwapCallback {
    /** Returns false to cancel the swap. */
    boolean beforeSwap();

    void afterSwap();
  }

  /** The policies for the cache's own bounds. */
  final EvictionPolicy[] cachePolicies;

  private final MemoryBudget budget;
  private final int hashSeed;
  private final Consumer<? super E> evictionListener;
  private final ConcurrentHashMap<Object, Node> nodes = new ConcurrentHashMap<>();
  private final AtomicLong usedBytes = new AtomicLong();

  /** The entries that record the absence of a value. Only a near cache has any. */
  private final LongAdder absenceCount = new LongAdder();

  private volatile boolean closed;

  MemoryTier(
      MemoryBudget budget,
      String cacheName,
      EvictionPolicy[] cachePolicies,
      Consumer<? super E> evictionListener) {
    this.budget = budget;
    this.cachePolicies = cachePolicies;
    this.evictionListener = evictionListener;
    // The multiplier separates similar names, whose hash codes differ as little as numeric keys do.
    hashSeed = cacheName.hashCode() * 0x9E3779B9;
  }

  public @Nullable E get(Object key) {
    Node node = findNode(key);
    if (node == null) {
      return null;
    }
    budget.recordHit(node);
    return (E) node.getEntry();
  }

  /** Whether {@code entry} was added to this tier. It may have been removed since. */
  public boolean isTierOf(MemoryEntry entry) {
    return entry.node instanceof Node node && node.tier == this;
  }

  // All maps share the type profile of ConcurrentHashMap.get, so only a static type is inlined.
  private @Nullable Node findNode(Object key) {
    if (key instanceof String text) {
      return nodes.get(text);
    }
    return key instanceof Long number ? nodes.get(number) : nodes.get(key);
  }

  /** Stores {@code entry}, and returns the previous entry of {@code key}, or null. */
  public @Nullable E put(Object key, E entry) {
    while (true) {
      Node node = findNode(key);
      if (node == null) {
        var added = new Node(this, key, key.hashCode() + hashSeed, entry);
        if (nodes.putIfAbsent(key, added) == null) {
          usedBytes.addAndGet(entry.getWeight());
          updateAbsenceCount(null, entry);
          budget.updateNode(added);
          return null;
        }
      } else if (node.getEntry() instanceof MemoryEntry previous) {
        if (swap(key, (E) previous, entry, null)) {
          return (E) previous;
        }
      } else {
        removeNode(key, node);
      }
    }
  }

  public void remove(Object key) {
    if (findNode(key) instanceof Node node) {
      removeNode(key, node);
      budget.updateNode(node);
    }
  }

  public void remove(Object key, E entry) {
    swap(key, entry, null, null);
  }

  /**
   * Replaces {@code expected} with {@code next}, or removes it if {@code next} is null.
   *
   * @return false if {@code key} no longer maps to {@code expected}, or {@code callback} cancels
   */
  public boolean swap(Object key, E expected, @Nullable E next, @Nullable SwapCallback callback) {
    Node node = requireNonNull(expected.node);
    // An entry from before a clear belongs to another tier.
    if (node.tier != this) {
      return false;
    }
    synchronized (node) {
      if (node.getEntry() != expected || (callback != null && !callback.beforeSwap())) {
        return false;
      }
      node.setEntry(next);
      if (callback != null) {
        callback.afterSwap();
      }
      if (next == null) {
        // Last, so that awaitSwap finds the node.
        nodes.remove(key, node);
      }
    }
    if (next == null
        || next.getWeight() != expected.getWeight()
        || next.hasValue() != expected.hasValue()) {
      usedBytes.addAndGet((next == null ? 0L : next.getWeight()) - expected.getWeight());
      updateAbsenceCount(expected, next);
      budget.updateNode(node);
    }
    return true;
  }

  /** Blocks until a swap of {@code key} that has passed {@code beforeSwap} is complete. */
  public void awaitSwap(Object key) {
    if (findNode(key) instanceof Node node) {
      synchronized (node) {
        // Intentionally empty: acquiring the monitor waits for a swap in progress.
      }
    }
  }

  /** Does nothing in a closed tier, which operations that began before the clear still read. */
  void evictNode(Node node) {
    if (!closed && removeNode(node.key, node) instanceof MemoryEntry entry) {
      evictionListener.accept((E) entry);
    }
  }

  private @Nullable MemoryEntry removeNode(Object key, Node node) {
    synchronized (node) {
      MemoryEntry removed = node.getEntry();
      usedBytes.addAndGet(-node.getWeight());
      updateAbsenceCount(removed, null);
      node.setEntry(null);
      nodes.remove(key, node);
      return removed;
    }
  }

  private void updateAbsenceCount(@Nullable MemoryEntry removed, @Nullable MemoryEntry added) {
    if (removed != null && !removed.hasValue()) {
      absenceCount.decrement();
    }
    if (added != null && !added.hasValue()) {
      absenceCount.increment();
    }
  }

  /** Returns the number of entries that have a value. It is approximate during changes. */
  public long getValueCount() {
    return Math.max(0, nodes.mappingCount() - absenceCount.sum());
  }

  /** Returns a weakly consistent stream of the keys. */
  public Stream<Object> streamKeys() {
    return nodes.keySet().stream();
  }

  /** Visits the entries, weakly consistently and without recording hits. */
  public void forEach(BiConsumer<Object, E> visitor) {
    nodes.forEach((key, node) -> {
      if (node.getEntry() instanceof MemoryEntry entry) {
        visitor.accept(key, (E) entry);
      }
    });
  }

  public long getUsedBytes() {
    // A removal can be counted before the concurrent insertion that it undoes.
    return Math.max(0, usedBytes.get());
  }

  boolean isClosed() {
    return closed;
  }

  /** Releases the tier's share of the budget, in constant time for the caller. */
  @Override
  public void close() {
    // In this order: a node that the iterator misses is added later, and sees that it is closed.
    closed = true;
    // A stream's iterator is lazy, whereas the map's own scans the table for its first node.
    budget.scheduleReclaim(nodes.values().stream().iterator());
  }
}
