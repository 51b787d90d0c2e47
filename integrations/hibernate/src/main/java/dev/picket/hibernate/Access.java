package dev.picket.hibernate;

import dev.picket.hibernate.internal.cache.AliasKey;
import java.io.Serializable;
import java.util.UUID;

/** The values that {@link AbstractDataAccess} stores. */
// Do not rename or move: the class and component names are in stored rows.
final class Access {
  private Access() {}

  /** {@code state} is positional, so it is valid only under the fingerprint {@code mapping}. */
  record Entry(UUID mapping, Object state) implements Serializable {}

  /** The entry of an {@link AliasKey}, which is valid while its row has {@code rowVersion}. */
  record VersionedEntry(Entry entry, UUID rowVersion) implements Serializable {}
}
