package dev.picket.internal.metadata;

import java.util.UUID;

/**
 * One version of a tag, which the entries that were stored under it share. Versions never repeat,
 * so one that has been invalidated stays outdated.
 */
public abstract class TagVersion {
  // This object, its ID, its tag without the characters, and its weak reference in a map.
  private static final int OVERHEAD_BYTES = 216;

  private final String tag;
  private final UUID id;

  /** The number of the last mark before this instance learned of the version. */
  private final long knownSince;

  /** Identifies the key whose entry is charged for this object. A data race charges two. */
  private int chargedKeyHash;

  protected TagVersion(String tag, UUID id, long knownSince) {
    this.tag = tag;
    this.id = id;
    this.knownSince = knownSince;
  }

  public final String getTag() {
    return tag;
  }

  public final UUID getId() {
    return id;
  }

  /** If true, every invalidation of the tag that began after that mark makes this outdated. */
  public final boolean isOlderThan(long markNumber) {
    return knownSince < markNumber;
  }

  /**
   * Estimates the heap bytes to charge to the entry of {@code key}. It is 0 except for the first
   * key.
   */
  final int weighFor(Object key) {
    int keyHash = key.hashCode() | 1;
    if (chargedKeyHash == 0) {
      chargedKeyHash = keyHash;
    }
    return chargedKeyHash == keyHash ? OVERHEAD_BYTES + tag.length() : 0;
  }

  /**
   * Whether memory alone shows that this version is current at {@code now}. It never blocks.
   *
   * @param hardAt the hard deadline of the entry that is being read
   */
  public abstract boolean isFresh(long now, long hardAt);

  /** Whether memory alone shows that this version is outdated. */
  public abstract boolean isKnownOutdated();

  /**
   * Keeps this version from expiring before an entry's deadline {@code hardAt}. It never blocks.
   */
  public abstract void retainUntil(long hardAt);
}
