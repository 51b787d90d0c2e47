package dev.picket;

/**
 * Blocks loads and fills from storing keys while their system of record changes. See {@link
 * PicketCache#beginInvalidation}. Any thread may close it, and several may cover one key. It ends
 * as if closed after ten minutes, or when its instance terminates.
 */
public interface Invalidation extends AutoCloseable {

  /**
   * Removes the entries and unblocks fills. Later calls do nothing.
   *
   * @throws javax.cache.CacheException if a server is down; the keys are then removed after it
   *     recovers
   */
  @Override
  void close();
}
