package dev.picket.internal.cql;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import dev.picket.internal.util.Batches;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Iterates over the encoded keys of one cache, and prefetches a page of several queries at a time.
 *
 * <p>For each page of an {@code IN} query, Scylla reads up to a page of every remaining partition.
 * So a query has one bucket, unless the buckets so far were sparse enough for several to fit in one
 * page. Digests are uniform, so those buckets are a sample of the others.
 */
final class KeyScan implements Iterator<byte[]> {
  static final int PAGE_SIZE = 256;
  private static final int CONCURRENT_QUERY_COUNT = 12;

  private final CqlClient client;
  private final int firstBucket;
  private final int endBucket;
  private final Function<List<Integer>, BoundStatement> bindBuckets;
  private final Queue<Row> rows = new ArrayDeque<>();

  /** The queries whose next page has not been read. */
  private List<BoundStatement> queries = new ArrayList<>();

  private int nextBucket;
  private long rowCount;

  KeyScan(
      CqlClient client,
      int firstBucket,
      int endBucket,
      Function<List<Integer>, BoundStatement> bindBuckets) {
    this.client = client;
    this.firstBucket = firstBucket;
    this.endBucket = endBucket;
    nextBucket = firstBucket;
    this.bindBuckets = bindBuckets;
  }

  /** Returns the number of buckets that are expected to fill half a page, and at least 1. */
  static int computeBucketsPerQuery(int scannedBucketCount, long rowCount) {
    return Math.clamp(PAGE_SIZE / 2L * scannedBucketCount / (rowCount + 1), 1, Batches.MAX_SIZE);
  }

  @Override
  public boolean hasNext() {
    while (rows.isEmpty() && (!queries.isEmpty() || nextBucket < endBucket)) {
      addQueries();
      readPages();
    }
    return !rows.isEmpty();
  }

  private void addQueries() {
    int bucketCount = computeBucketsPerQuery(nextBucket - firstBucket, rowCount);
    while (queries.size() < CONCURRENT_QUERY_COUNT && nextBucket < endBucket) {
      int end = Math.min(nextBucket + bucketCount, endBucket);
      List<Integer> buckets = IntStream.range(nextBucket, end).boxed().toList();
      queries.add(bindBuckets.apply(buckets).setPageSize(PAGE_SIZE));
      nextBucket = end;
    }
  }

  /** If this throws, {@code queries} is unchanged, so a retry skips no key. */
  private void readPages() {
    List<AsyncResultSet> pages = client.execute(queries, Function.identity());
    List<BoundStatement> remaining = new ArrayList<>();
    for (int i = 0; i < pages.size(); i++) {
      AsyncResultSet page = pages.get(i);
      // A page that Scylla has cut short counts as full.
      rowCount += page.hasMorePages() ? PAGE_SIZE : page.remaining();
      page.currentPage().forEach(rows::add);
      if (Paging.getNextPageQuery(page, queries.get(i)) instanceof BoundStatement next) {
        remaining.add(next);
      }
    }
    queries = remaining;
  }

  @Override
  public byte[] next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return CqlEntryStore.getBytes(rows.remove(), 0);
  }
}
