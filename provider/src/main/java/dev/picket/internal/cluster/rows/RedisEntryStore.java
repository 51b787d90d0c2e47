package dev.picket.internal.cluster.rows;

import static java.util.Objects.requireNonNullElse;

import dev.picket.CacheUnavailableException;
import dev.picket.EntryReport;
import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.RedisSession;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.key.Digest;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.RedisRowFormat;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads rows from Redis. Without a permit it throws, since the server may be a former primary. */
public final class RedisEntryStore implements EntryStore {
  /** What {@code read_rows.lua} returns of each row. */
  private enum RowPart {
    WHOLE,
    KEY
  }

  private final RedisSession session;
  private final LeaseState leaseState;

  public RedisEntryStore(RedisSession session, LeaseState leaseState) {
    this.session = session;
    this.leaseState = leaseState;
  }

  @Override
  public EntryReport.Tier getTier() {
    return EntryReport.Tier.REDIS;
  }

  @Override
  public List<@Nullable StoredRow> readRows(String cache, List<Digest> digests) {
    return readRows(cache, digests, RowPart.WHOLE);
  }

  private List<@Nullable StoredRow> readRows(String cache, List<Digest> digests, RowPart part) {
    List<@Nullable StoredRow> rows = new ArrayList<>(digests.size());
    while (rows.size() < digests.size()) {
      var call = session.createCall(Script.READ_ROWS, getEpoch(), cache, part);
      for (Digest digest : digests.subList(rows.size(), digests.size())) {
        call.addKey(session.keys.getRowKey(new Target(cache, digest)))
            .addArguments(digest.toBase64());
      }
      for (ReplyReader reply = call.executeExpectingOk().readArray(); reply.hasNext(); ) {
        rows.add(RedisRowFormat.parseRow(reply.readBytes()));
      }
    }
    return rows;
  }

  /** Does not wait for a new epoch to become active: it has no rows, so a miss is correct. */
  private Epoch getEpoch() {
    if (leaseState.getReadableEpoch() instanceof Epoch epoch) {
      return epoch;
    }
    throw new CacheUnavailableException(
        "Rows cannot be read from Redis: "
            + requireNonNullElse(leaseState.getRedisProblem(), "its epoch is not active"));
  }

  /** Returns the names of the caches that have rows. */
  public SortedSet<String> listCaches() {
    SortedSet<String> caches = new TreeSet<>();
    var scan = RowScan.ofAllCaches(session);
    while (scan.hasNextPage()) {
      for (List<Target> batch :
          Batches.ofGroups(scan.readNextPage(leaseState.awaitWritableEpoch()), Target::cache)) {
        String cache = batch.getFirst().cache();
        if (!caches.contains(cache) && !readKeys(cache, Target.getDigests(batch)).isEmpty()) {
          caches.add(cache);
        }
      }
    }
    return caches;
  }

  @Override
  public Iterator<byte[]> scanKeys(String cache) {
    return new KeyIterator(cache);
  }

  /** Returns the encoded keys of the valid rows among one batch of {@code digests}. */
  private List<byte[]> readKeys(String cache, List<Digest> digests) {
    return readRows(cache, digests, RowPart.KEY).stream()
        .filter(Objects::nonNull)
        .map(StoredRow::key)
        .toList();
  }

  /** After {@link #hasNext} has thrown, a retry skips no key. */
  private final class KeyIterator implements Iterator<byte[]> {
    private final String cache;
    private final RowScan scan;

    /** {@code SCAN} repeats keys if Redis resizes its table. */
    private final Set<Digest> visited = new HashSet<>();

    private final Queue<List<Digest>> unreadBatches = new ArrayDeque<>();
    private Iterator<byte[]> keys = Collections.emptyIterator();

    KeyIterator(String cache) {
      this.cache = cache;
      scan = RowScan.ofCache(session, cache);
    }

    @Override
    public boolean hasNext() {
      while (!keys.hasNext()) {
        if (unreadBatches.peek() instanceof List<Digest> batch) {
          keys = readKeys(cache, batch).iterator();
          unreadBatches.remove();
        } else if (scan.hasNextPage()) {
          List<Digest> digests =
              Target.getDigests(scan.readNextPage(leaseState.awaitWritableEpoch()));
          unreadBatches.addAll(Batches.of(Lists.filter(digests, visited::add)));
        } else {
          return false;
        }
      }
      return true;
    }

    @Override
    public byte[] next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return keys.next();
    }
  }
}
