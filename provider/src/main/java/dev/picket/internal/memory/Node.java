package dev.picket.internal.memory;

import org.jspecify.annotations.Nullable;

/**
 * One key's mapping in a tier, and its key in each {@link EvictionPolicy}. Its monitor guards
 * changes to {@code entry}. Once {@code entry} is null it stays null, and the key gets a new node.
 */
final class Node implements Comparable<Node> {
  final MemoryTier<?> tier;
  final Object key;

  /** Equal for successive nodes of a key, so that its access frequency survives an eviction. */
  private final int hash;

  private volatile @Nullable MemoryEntry entry;

  Node(MemoryTier<?> tier, Object key, int hash, MemoryEntry entry) {
    this.tier = tier;
    this.key = key;
    this.hash = hash;
    setEntry(entry);
  }

  @Nullable MemoryEntry getEntry() {
    return entry;
  }

  void setEntry(@Nullable MemoryEntry next) {
    if (next != null) {
      next.node = this;
    }
    entry = next;
  }

  int getWeight() {
    return entry instanceof MemoryEntry current ? current.getWeight() : 0;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Keeps a hash table's lookups logarithmic when many keys have the same hash code. */
  @Override
  public int compareTo(Node other) {
    return Integer.compare(System.identityHashCode(this), System.identityHashCode(other));
  }
}
