package dev.picket.hibernate;

import java.io.Serializable;
import java.util.UUID;

/** The value that {@link NaturalIdCacheAccess} stores. */
// Do not rename or move: the class and component names are in stored rows.
final class NaturalIdAccess {
  private NaturalIdAccess() {}

  /** An entity's disassembled {@code id}, which is valid while {@code row} has {@code version}. */
  record Resolution(Serializable id, DomainKey row, UUID version) implements Serializable {}
}
