package dev.picket;

import java.util.List;
import java.util.SortedSet;
import javax.cache.CacheManager;

/** Administration operations. Obtain it with {@code manager.unwrap(PicketManager.class)}. */
public interface PicketManager extends CacheManager {
  /** Returns this instance's health, with no network call. */
  Status status();

  /**
   * Invalidates every entry that has {@code tag}, in every cache of the namespace, whether or not
   * it is open here. Once this returns, no instance serves one. Its cost does not depend on the
   * number of entries. It fires no events and calls no {@code CacheWriter}.
   *
   * @throws IllegalArgumentException if {@code tag} is not {@linkplain EntryOptions#isValidTag
   *     valid}
   * @throws CacheUnavailableException if a server is down; the tag is then invalidated after it
   *     recovers
   */
  void invalidateTag(String tag);

  /**
   * Lists the namespace's instances, each as its ID, process ID and host. A terminated one is
   * listed for another minute. A local manager has none.
   */
  List<String> instances();

  /**
   * Lists the namespace's caches that have rows, whether or not they are open. It scans the
   * partitions of all namespaces in the keyspace. A local manager has none.
   */
  SortedSet<String> storedCaches();

  /**
   * Removes every entry of this manager's namespace and its state in Redis, and closes the manager.
   *
   * @throws IllegalStateException if the manager is local, or another instance is listed
   * @throws javax.cache.CacheException if a server is down; call it again later
   */
  void dropNamespace();
}
