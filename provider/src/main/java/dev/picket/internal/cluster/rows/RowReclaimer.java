package dev.picket.internal.cluster.rows;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.RedisSession;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.ScriptCall;
import dev.picket.internal.cluster.ScriptResult;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.PeriodicTask;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Deletes the rows that a clear or a new epoch has made invalid. One instance does so at a time.
 */
public final class RowReclaimer implements PeriodicTask.Iteration {
  private static final Duration MIN_PERIOD = Duration.ofSeconds(1);

  /** A pass scans all of Redis's keys, so all instances pause for this multiple of its duration. */
  private static final int DELAY_FACTOR = 4;

  /** With several partitions each has a pass less often, since each pass scans its whole shard. */
  private static final int MAX_PERIOD_FACTOR = 8;

  /** Whether a pass waits for the pause after the previous one. See {@code reclaim_rows.lua}. */
  private enum Pacing {
    PAUSE,
    NO_PAUSE
  }

  private final Duration period;
  private final RedisSession session;
  private final LeaseState leaseState;
  private final Clock clock;

  public RowReclaimer(
      RedisSession session, LeaseState leaseState, int partitionCount, Clock clock) {
    period = MIN_PERIOD.multipliedBy(Math.min(partitionCount, MAX_PERIOD_FACTOR));
    this.session = session;
    this.leaseState = leaseState;
    this.clock = clock;
  }

  @Override
  public Duration run() {
    try {
      if (leaseState.getReadableEpoch() instanceof Epoch epoch && epoch.hasInvalidRows) {
        runPass(Pacing.PAUSE);
      }
    } catch (CacheUnavailableException _) {
      // The state still requests a pass.
    }
    return period;
  }

  /** Returns once no invalid row remains, waiting for another instance's pass if there is one. */
  public void reclaimAllRows() {
    var deadline = Deadline.after(Deadline.CALL_TIMEOUT);
    for (ScriptResult.Status status = runPass(Pacing.NO_PAUSE);
        status != ScriptResult.Status.NOTHING_TO_LOCK;
        status = runPass(Pacing.NO_PAUSE)) {
      if (status != ScriptResult.Status.OK && !deadline.backOff(MIN_PERIOD)) {
        throw new CacheUnavailableException(
            "The cleared rows could not be deleted: Redis replied " + status);
      }
    }
  }

  /** Returns {@code OK} after a complete pass, and otherwise why it has not run or has stopped. */
  private synchronized ScriptResult.Status runPass(Pacing pacing) {
    long start = clock.now();
    if (!(leaseState.getReadableEpoch() instanceof Epoch epoch)) {
      return ScriptResult.Status.STALE;
    }
    ScriptResult.Success first = createStep(epoch, pacing, List.of()).execute();
    if (first.status() != ScriptResult.Status.OK) {
      return first.status();
    }
    for (var scan = RowScan.ofAllCaches(session); scan.hasNextPage(); ) {
      List<Target> page = scan.readNextPage(epoch);
      // An empty page also takes a step, which keeps the other instances from starting a pass.
      for (List<Target> batch : page.isEmpty() ? List.of(page) : Batches.of(page)) {
        if (!epoch.equals(leaseState.getReadableEpoch())
            || createStep(epoch, pacing, batch).execute().status() != ScriptResult.Status.OK) {
          return ScriptResult.Status.BUSY;
        }
      }
    }
    long pauseMillis = 1 + TimeUnit.NANOSECONDS.toMillis(DELAY_FACTOR * (clock.now() - start));
    return createStep(epoch, pacing, List.of())
        .addArguments(first.reply().readLong(), pauseMillis)
        .execute()
        .status();
  }

  private ScriptCall createStep(Epoch epoch, Pacing pacing, List<Target> targets) {
    var call =
        session.createCall(Script.RECLAIM_ROWS, epoch, pacing).addKey(session.keys.reclaimer);
    targets.forEach(
        target -> call.addKey(session.keys.getRowKey(target)).addArguments(target.cache()));
    return call;
  }
}
