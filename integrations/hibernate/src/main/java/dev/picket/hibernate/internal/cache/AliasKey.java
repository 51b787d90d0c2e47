package dev.picket.hibernate.internal.cache;

import dev.picket.hibernate.internal.mapping.CanonicalIds;
import java.util.Set;

/**
 * One of several keys of a row: it has a tenant, or an id that is not {@linkplain CanonicalIds
 * canonical}. The entry under {@code exact} is a hit only while {@code canonical} has the version
 * that it was stored with, so removing {@code canonical} invalidates every alias, and no alias
 * returns another's entry. Only the two components are used as cache keys.
 */
public record AliasKey(Object exact, Object canonical) {

  /** Returns the key that every write of the row removes. */
  public static Object getCanonical(Object key) {
    return key instanceof AliasKey alias ? alias.canonical : key;
  }

  /** Returns the cache keys to remove for {@code key}, including that of its invalidated entry. */
  public static Set<Object> expand(Object key) {
    return key instanceof AliasKey alias ? Set.of(alias.canonical, alias.exact) : Set.of(key);
  }
}
