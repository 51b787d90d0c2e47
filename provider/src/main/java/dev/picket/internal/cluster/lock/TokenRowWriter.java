package dev.picket.internal.cluster.lock;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.RedisRows;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.TokenEntryStore;
import dev.picket.internal.util.Lists;
import java.util.List;
import java.util.function.Function;

/** Writes rows with their lock's token, and reads them back if it may be a repeated one. */
public final class TokenRowWriter extends RowWriter {
  private final TokenEntryStore rows;
  private final TokenReservation tokens;
  private final RedisRows redisRows;

  public TokenRowWriter(TokenEntryStore rows, TokenReservation tokens, RedisRows redisRows) {
    this.redisRows = redisRows;
    this.rows = rows;
    this.tokens = tokens;
  }

  @Override
  protected <T> void applyMutations(
      RedisLock lock, List<T> items, Function<T, EntryStore.Mutation> toMutation) {
    if (!lock.mayRepeatToken()) {
      rows.writeRows(lock.cache, items, toMutation, lock.getToken());
      return;
    }
    List<EntryStore.Mutation> mutations = Lists.map(items, toMutation);
    rows.writeRows(lock.cache, mutations, Function.identity(), lock.getToken());
    if (!rows.areApplied(lock.cache, mutations)) {
      throw reportRepeatedToken(lock);
    }
  }

  /**
   * Writes the rows now, and passes those that other instances are likely to read to the row cache.
   */
  @Override
  protected <T> void applyMutationsAtUnlock(
      RedisLock lock, List<T> items, Function<T, EntryStore.Mutation> toMutation) {
    applyMutations(
        lock,
        items,
        item -> {
          EntryStore.Mutation mutation = toMutation.apply(item);
          if (redisRows.canCache(mutation)
              && (lock.isFill()
                  || lock.hasOtherSharers(new Target(lock.cache, mutation.digest())))) {
            lock.storeAtUnlock(mutation, RedisRows.CACHED_ROW_TTL.toMillis());
          }
          return mutation;
        });
  }

  /** The rows are already in Scylla. */
  @Override
  public void flushRows(RedisLock lock) {}

  @Override
  protected void clearRows(RedisLock lock) {
    rows.clearCache(lock.cache, lock.getToken());
    if (lock.mayRepeatToken() && rows.scanKeys(lock.cache).hasNext()) {
      throw reportRepeatedToken(lock);
    }
  }

  private CacheUnavailableException reportRepeatedToken(RedisLock lock) {
    tokens.skipIssuedTokens(lock.getEpoch());
    return new CacheUnavailableException(
        "A write to cache '%s' was superseded by a row with a higher token than %d. Has Redis lost writes in a failover?"
            .formatted(lock.cache, lock.getToken()));
  }
}
