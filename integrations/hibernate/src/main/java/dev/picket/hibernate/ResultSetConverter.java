package dev.picket.hibernate;

import dev.picket.hibernate.Rows.Header;
import dev.picket.hibernate.Rows.Heading;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.hibernate.sql.results.jdbc.internal.CachedJdbcValuesMetadata;
import org.hibernate.type.BasicType;
import org.hibernate.type.spi.TypeConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Converts between Hibernate's cached result lists and {@link Rows}, which another JVM can read.
 *
 * <p>Hibernate puts a native query's column types before its rows, and compares them with its own
 * by identity. Copied types would make every lookup a miss, so they are stored by Java class and
 * JDBC type code, and resolved again on each hit.
 */
final class ResultSetConverter {
  private ResultSetConverter() {}

  static Rows toStoredRows(List<?> rows, TypeConfiguration types) {
    if (rows.isEmpty() || !(rows.getFirst() instanceof CachedJdbcValuesMetadata metadata)) {
      return new Rows(new ArrayList<>(rows), null);
    }
    var header =
        new Header(
            IntStream.rangeClosed(1, metadata.getColumnCount())
                .mapToObj(position -> describeColumn(metadata, position, types))
                .toList(),
            IntStream.of(metadata.getValueIndexesToCacheIndexes()).boxed().toList());
    return new Rows(new ArrayList<>(rows.subList(1, rows.size())), header);
  }

  private static Heading describeColumn(
      CachedJdbcValuesMetadata metadata, int position, TypeConfiguration types) {
    String name;
    try {
      name = metadata.resolveColumnName(position);
    } catch (CachedJdbcValuesMetadata.CacheMetadataIncompleteException _) {
      name = null;
    }
    if (metadata.getStoredJavaType(position - 1) == null) {
      return new Heading(name, null, 0);
    }
    BasicType<?> type = metadata.resolveType(position, null, types);
    return new Heading(name, type.getJavaType(), type.getJdbcType().getDefaultSqlTypeCode());
  }

  /** Restores the list that Hibernate stored. Hibernate itself detects a mismatched column type. */
  static List<?> toResultList(Rows stored, TypeConfiguration types) {
    List<?> values = stored.values();
    if (!(stored.header() instanceof Header header)) {
      return values;
    }
    List<Object> rows = new ArrayList<>(values.size() + 1);
    rows.add(
        new CachedJdbcValuesMetadata(
            header.headings().stream().map(Heading::name).toArray(String[]::new),
            header.headings().stream()
                .map(column -> resolveType(column, types))
                .toArray(BasicType<?>[]::new),
            header.cacheIndexes().stream().mapToInt(Integer::intValue).toArray()));
    rows.addAll(values);
    return rows;
  }

  private static @Nullable BasicType<?> resolveType(Heading column, TypeConfiguration types) {
    if (column.javaType() == null) {
      return null;
    }
    var javaType = types.getJavaTypeRegistry().findDescriptor(column.javaType());
    var jdbcType = types.getJdbcTypeRegistry().findDescriptor(column.jdbcType());
    return javaType == null || jdbcType == null
        ? null
        : types.getBasicTypeRegistry().resolve(javaType, jdbcType);
  }
}
