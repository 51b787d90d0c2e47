package dev.picket.internal.memory;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A manager's memory bound: one eviction policy over the entries of all its caches. */
public final class MemoryBudget {
  private static final ThreadFactory RECLAIM_THREADS =
      Thread.ofVirtual().name("picket-reclaim").inheritInheritableThreadLocals(false).factory();

  private final long maxBytes;
  private final Executor reclaimExecutor;
  private final EvictionPolicy policy;

  /**
   * Nodes that one policy has evicted, and that the other policies of their tier may still have.
   */
  private final Queue<Node> evictedNodes = new ConcurrentLinkedQueue<>();

  /** The nodes of closed tiers that {@code policy} still has. Each iterator is its own lock. */
  private final Queue<Iterator<Node>> closedTiers = new ConcurrentLinkedQueue<>();

  public MemoryBudget(long maxBytes) {
    this(maxBytes, task -> RECLAIM_THREADS.newThread(task).start());
  }

  MemoryBudget(long maxBytes, Executor reclaimExecutor) {
    this.maxBytes = maxBytes;
    this.reclaimExecutor = reclaimExecutor;
    policy = EvictionPolicy.ofBytes(maxBytes, this::evictNode);
  }

  /**
   * Opens an empty tier.
   *
   * @param cacheName separates the access frequencies of equal keys in different caches
   * @param evictionListener called under a map lock with each entry that is evicted for size
   */
  public <E extends MemoryEntry> MemoryTier<E> openTier(
      String cacheName, MemoryLimits limits, Consumer<? super E> evictionListener) {
    var cachePolicies = new ArrayList<EvictionPolicy>();
    limits
        .maxEntries()
        .ifPresent(maxEntries -> {
          // Absences have a separate bound, so that reads of missing keys evict no value.
          cachePolicies.add(
              EvictionPolicy.ofCount(maxEntries, MemoryEntry::hasValue, this::evictNode));
          cachePolicies.add(
              EvictionPolicy.ofCount(maxEntries, entry -> !entry.hasValue(), this::evictNode));
        });
    long tierMaxBytes = limits.maxBytes().orElse(maxBytes);
    if (tierMaxBytes < maxBytes) {
      cachePolicies.add(EvictionPolicy.ofBytes(tierMaxBytes, this::evictNode));
    }
    return new MemoryTier<>(
        this, cacheName, cachePolicies.toArray(EvictionPolicy[]::new), evictionListener);
  }

  void recordHit(Node node) {
    policy.recordHit(node);
    for (EvictionPolicy cachePolicy : node.tier.cachePolicies) {
      if (cachePolicy.appliesTo(node)) {
        cachePolicy.recordHit(node);
      }
    }
  }

  /**
   * Reports a change of {@code node} to the policies. Space that is already free is released before
   * each one is updated, so that it evicts no entry to provide that space.
   */
  void updateNode(Node node) {
    reclaimClosedTiers(node.getWeight());
    for (EvictionPolicy cachePolicy : node.tier.cachePolicies) {
      removeEvictedNodes();
      cachePolicy.updateNode(node);
    }
    removeEvictedNodes();
    policy.updateNode(node);
    removeEvictedNodes();
  }

  private void evictNode(Node node) {
    node.tier.evictNode(node);
    // Deferred, because calling one policy under another's lock could deadlock.
    if (node.tier.cachePolicies.length > 0) {
      evictedNodes.add(node);
    }
  }

  private void removeEvictedNodes() {
    while (evictedNodes.poll() instanceof Node node) {
      policy.updateNode(node);
      for (EvictionPolicy cachePolicy : node.tier.cachePolicies) {
        cachePolicy.updateNode(node);
      }
    }
  }

  /** Removes the {@code nodes} of a closed tier from the policy, on another thread. */
  void scheduleReclaim(Iterator<Node> nodes) {
    closedTiers.add(nodes);
    reclaimExecutor.execute(() -> reclaimClosedTiers(Long.MAX_VALUE));
  }

  private void reclaimClosedTiers(long bytes) {
    long remainingBytes = bytes;
    while (remainingBytes > 0 && pollClosedNode() instanceof Node node) {
      policy.updateNode(node);
      remainingBytes -= node.getWeight();
    }
  }

  private @Nullable Node pollClosedNode() {
    while (closedTiers.peek() instanceof Iterator<Node> nodes) {
      synchronized (nodes) {
        if (nodes.hasNext()) {
          return nodes.next();
        }
      }
      closedTiers.remove(nodes);
    }
    return null;
  }
}
