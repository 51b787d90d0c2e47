package dev.picket.hibernate;

import java.io.Serializable;
import java.util.Map;
import java.util.UUID;

/** The value that {@link QueryCacheRegion} stores. */
// Do not rename or move: the class and component names are in stored rows.
final class QueryRegion {
  private QueryRegion() {}

  /**
   * A query result.
   *
   * @param mapping the fingerprint of the mapping model
   * @param versions the version of each table when the query ran
   */
  record Result(UUID mapping, Map<String, UUID> versions, Rows rows) implements Serializable {}
}
