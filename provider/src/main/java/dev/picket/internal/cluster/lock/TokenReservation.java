package dev.picket.internal.cluster.lock;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.RedisSession;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cql.ControlPartition;
import dev.picket.internal.cql.ControlPartition.ControlRecord;
import dev.picket.internal.cql.ControlPartition.Kind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Reserves blocks of tokens in Scylla. A reservation is read after its epoch began, so its block is
 * above every earlier epoch's tokens. Within a block, tokens follow the {@link TokenClock}.
 */
public final class TokenReservation {
  /** How far a block extends past the current time. */
  private static final Duration BLOCK_DURATION = Duration.ofSeconds(10);

  private static final long MIN_BLOCK_SIZE = 1 << 20;

  /** Small, so that frequent calls of {@link #skipIssuedTokens} do not get ahead of the clock. */
  private static final long MIN_BLOCK_SIZE_AFTER_SKIP = 1 << 10;

  /** Whether the unused tokens of the current block stay available. */
  private enum RemainingTokens {
    KEEP,
    DISCARD
  }

  private final ControlPartition control;
  private final RedisSession session;
  private final long minBlockSize;

  private final ReentrantLock reservationLock = new ReentrantLock();

  /** All {@code partitionCount} partitions extend one reservation, each by its share. */
  public TokenReservation(ControlPartition control, RedisSession session, int partitionCount) {
    minBlockSize = MIN_BLOCK_SIZE / partitionCount;
    this.control = control;
    this.session = session;
  }

  /** Gives {@code epoch} more tokens, unless another thread is doing so. */
  public void extendBlock(Epoch epoch) {
    if (reservationLock.tryLock()) {
      try {
        reserveBlock(epoch, minBlockSize, RemainingTokens.KEEP);
      } finally {
        reservationLock.unlock();
      }
    }
  }

  /** Makes the next token higher than any issued so far, even those that Redis has lost. */
  void skipIssuedTokens(Epoch epoch) {
    reserveBlock(epoch, MIN_BLOCK_SIZE_AFTER_SKIP, RemainingTokens.DISCARD);
  }

  private void reserveBlock(Epoch epoch, long minSize, RemainingTokens remaining) {
    long previousMaxToken =
        control.readRecords(Kind.TOKENS).stream()
            .mapToLong(ControlRecord::timestamp)
            .max()
            .orElse(0);
    long blockEnd = epoch.tokenClock.getMicros() + TimeUnit.MICROSECONDS.convert(BLOCK_DURATION);
    long maxToken = Math.max(previousMaxToken + minSize, blockEnd);
    control.writeRecords(List.of(new ControlRecord(Kind.TOKENS, "", "reserved", maxToken)));
    session
        .createCall(Script.ADD_TOKEN_BLOCK, epoch, previousMaxToken, maxToken, remaining)
        .execute();
  }
}
