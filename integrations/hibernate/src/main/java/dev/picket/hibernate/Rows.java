package dev.picket.hibernate;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query's result set in the serializable form that {@link ResultSetConverter} produces.
 *
 * @param header the column metadata of a native query, otherwise null
 */
// Do not rename or move: the class and component names are in stored rows.
record Rows(List<?> values, @Nullable Header header) implements Serializable {

  /** The serializable form of Hibernate's {@code CachedJdbcValuesMetadata}. */
  record Header(List<Heading> headings, List<Integer> cacheIndexes) implements Serializable {}

  /** One column. {@code javaType} is null if Hibernate recorded no type for it. */
  record Heading(@Nullable String name, @Nullable Class<?> javaType, int jdbcType)
      implements Serializable {}
}
