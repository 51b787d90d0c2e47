package dev.picket.internal.store.shared;

/** The value for a digest in a near cache's index: an entry, or a placeholder for one. */
sealed interface IndexEntry permits NearCacheEntry, NearCache.Placeholder {

  /** Returns the position up to which revocations precede this entry, and do not remove it. */
  long getValidFrom();
}
