package dev.picket.hibernate;

import dev.picket.Mark;
import dev.picket.hibernate.QueryRegion.Result;
import dev.picket.hibernate.internal.cache.FailSafeCache;
import dev.picket.hibernate.internal.mapping.MappingFingerprints;
import dev.picket.hibernate.internal.transaction.TransactionContext;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.hibernate.cache.spi.QueryKey;
import org.hibernate.cache.spi.QueryResultsCache;
import org.hibernate.cache.spi.QueryResultsRegion;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** A region of query results. A result is a hit only while its tables' versions are unchanged. */
final class QueryCacheRegion extends AbstractRegion.Direct
    implements QueryResultsRegion, QueryResultsCache {
  private static final System.Logger LOG = System.getLogger(QueryCacheRegion.class.getName());

  private final FailSafeCache tableCache;
  private final AtomicBoolean warned = new AtomicBoolean();

  QueryCacheRegion(
      String name, RegionFactory factory, FailSafeCache cache, FailSafeCache tableCache) {
    super(name, factory, cache);
    this.tableCache = tableCache;
  }

  @Override
  public QueryResultsRegion getRegion() {
    return this;
  }

  @Override
  public @Nullable List<?> get(
      QueryKey key, String[] tables, SharedSessionContractImplementor session) {
    return get(key, Set.copyOf(List.of(tables)), session);
  }

  @Override
  public @Nullable List<?> get(
      QueryKey key, @Nullable Set<String> tables, SharedSessionContractImplementor session) {
    if (tables == null || tables.isEmpty()) {
      logUnknownTables();
      return null;
    }
    TransactionContext context = TransactionContext.of(session);
    session.getEventListenerManager().cacheGetStart();
    List<?> rows =
        cache.get(key) instanceof Result result
                && getFingerprint(session).matches(result.mapping())
                && isCurrent(result, tables, context)
            ? ResultSetConverter.toResultList(result.rows(), session.getTypeConfiguration())
            : null;
    session.getEventListenerManager().cacheGetEnd(rows != null);
    if (rows == null) {
      context.recordQueryMiss(key, tables);
    }
    return rows;
  }

  private boolean isCurrent(Result result, Set<String> tables, TransactionContext context) {
    for (var table : result.versions().entrySet()) {
      if (context.hasWritten(tableCache, table.getKey())
          || !tableCache.versions.isCurrent(table.getKey(), table.getValue())) {
        return false;
      }
    }
    return result.versions().keySet().containsAll(tables);
  }

  @Override
  public boolean put(QueryKey key, List<?> rows, SharedSessionContractImplementor session) {
    session.getEventListenerManager().cachePutStart();
    try {
      return storeResult(key, rows, session);
    } finally {
      session.getEventListenerManager().cachePutEnd();
    }
  }

  private boolean storeResult(
      QueryKey key, List<?> rows, SharedSessionContractImplementor session) {
    TransactionContext context = TransactionContext.of(session);
    Collection<String> tables = context.takeQueryTables(key);
    if (!(context.getFillMark() instanceof Mark mark)) {
      return false;
    }
    if (tables == null) {
      // The cache mode skipped the lookup, so the tables are known only from a previous result.
      if (!(cache.get(key) instanceof Result previous)) {
        return false;
      }
      tables = previous.versions().keySet();
    }
    Map<String, UUID> tableVersions = new HashMap<>();
    for (String table : PicketCaching.getTableAliases(session).expand(tables)) {
      if (!(tableCache.versions.findVersionSince(table, mark) instanceof UUID version)) {
        return false;
      }
      tableVersions.put(table, version);
    }
    Rows stored = ResultSetConverter.toStoredRows(rows, session.getTypeConfiguration());
    return cache.fill(
        key, new Result(getFingerprint(session).scoped(), Map.copyOf(tableVersions), stored), mark);
  }

  private static MappingFingerprints.Fingerprint getFingerprint(
      SharedSessionContractImplementor session) {
    return PicketCaching.getFingerprints(session.getFactory()).getModelFingerprint();
  }

  private void logUnknownTables() {
    if (!warned.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          ("Region '%s' does not cache a native query that names no tables, since no commit could"
                  + " invalidate it. Call addSynchronizedEntityClass or addSynchronizedQuerySpace")
              .formatted(getName()));
    }
  }
}
