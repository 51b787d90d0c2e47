package dev.picket.internal.memory;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Chooses the nodes to evict under one bound. Caffeine calls {@code evictionListener} under its own
 * locks, so no method may be called from that listener or while a node's monitor is held.
 */
final class EvictionPolicy {
  /** Several times the capacity of Caffeine's write buffer. */
  private static final int BACKLOG_DIVISOR = 1024 * Runtime.getRuntime().availableProcessors();

  private final Cache<Node, Node> caffeine;
  private final Predicate<MemoryEntry> entryFilter;

  /** Whether the update of a node may have left a backlog that must not wait for a later call. */
  private final BiPredicate<Cache<Node, Node>, Node> needsCleanUp;

  private EvictionPolicy(
      Caffeine<? super Node, ? super Node> builder,
      Predicate<MemoryEntry> entryFilter,
      BiPredicate<Cache<Node, Node>, Node> needsCleanUp,
      Consumer<Node> evictionListener) {
    this.entryFilter = entryFilter;
    this.needsCleanUp = needsCleanUp;
    caffeine =
        builder
            // Waking a thread costs several times as much as the maintenance.
            .executor(Runnable::run)
            .<Node, Node>evictionListener(
                (node, _, _) -> evictionListener.accept(requireNonNull(node)))
            .build();
  }

  /** Creates a policy that bounds the total weight of all nodes. */
  static EvictionPolicy ofBytes(long maxBytes, Consumer<Node> evictionListener) {
    Caffeine<Node, Node> builder =
        Caffeine.newBuilder().maximumWeight(maxBytes).weigher((node, _) -> node.getWeight());
    // Caffeine bounds its pending writes by count, so large entries could far exceed maxBytes.
    long maxBufferedBytes = maxBytes / BACKLOG_DIVISOR;
    return new EvictionPolicy(
        builder, _ -> true, (_, node) -> node.getWeight() > maxBufferedBytes, evictionListener);
  }

  /** Creates a policy that bounds the count of the nodes whose entry passes {@code entryFilter}. */
  static EvictionPolicy ofCount(
      int maxCount, Predicate<MemoryEntry> entryFilter, Consumer<Node> evictionListener) {
    return new EvictionPolicy(
        Caffeine.newBuilder().maximumSize(maxCount),
        entryFilter,
        (nodes, _) -> nodes.estimatedSize() > maxCount,
        evictionListener);
  }

  void recordHit(Node node) {
    var _ = caffeine.getIfPresent(node);
  }

  boolean appliesTo(Node node) {
    return node.getEntry() instanceof MemoryEntry entry && entryFilter.test(entry);
  }

  /** Adds, reweighs or removes {@code node} by its current state, so calls may be reordered. */
  void updateNode(Node node) {
    if (isMember(node)) {
      computeMembership(node);
      if (needsCleanUp.test(caffeine, node)) {
        caffeine.cleanUp();
      }
    }
    // After the addition, because a concurrent caller may have found no node to remove.
    if (!isMember(node) && caffeine.asMap().containsKey(node)) {
      computeMembership(node);
    }
  }

  private void computeMembership(Node node) {
    caffeine.asMap().compute(node, (key, _) -> isMember(key) ? key : null);
  }

  private boolean isMember(Node node) {
    return appliesTo(node) && !node.tier.isClosed();
  }
}
