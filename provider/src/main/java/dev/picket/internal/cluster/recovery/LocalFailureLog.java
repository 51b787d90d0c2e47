package dev.picket.internal.cluster.recovery;

import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.util.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * With Redis alone there is no second server, so a record stays in its instance's registry, and its
 * target is a miss there, until that instance has repaired it.
 */
public final class LocalFailureLog implements FailureLog {
  private final InDoubtRegistry inDoubt;
  private final Partitioned<Partition> partitions;
  private final Clock clock;
  private final Partitioned<AtomicLong> outageStarts;

  public LocalFailureLog(InDoubtRegistry inDoubt, Partitioned<Partition> partitions, Clock clock) {
    this.inDoubt = inDoubt;
    this.partitions = partitions;
    outageStarts = partitions.map(_ -> new AtomicLong(Clock.NEVER));
    this.clock = clock;
  }

  @Override
  public Consumer<List<InDoubtRecord>> prepareToStore(List<InDoubtRecord> batch) {
    return _ -> {};
  }

  /** No other instance knows the records. */
  @Override
  public void refreshRecords(List<InDoubtRecord> records) {}

  @Override
  public void deleteRecords(List<InDoubtRecord> records) {
    records.forEach(
        record -> outageStarts.select(record.target()).forEach(start -> start.set(Clock.NEVER)));
    records.forEach(inDoubt::markRepaired);
  }

  /** Other instances' failures arrive as abandoned locks. */
  @Override
  public void loadRecords() {}

  @Override
  public boolean isWaitOver(List<InDoubtRecord> records, Duration timeout) {
    long now = clock.now();
    for (Partition partition : partitions.all()) {
      outageStarts
          .get(partition.index)
          .updateAndGet(
              start -> partition.leaseState.canLock() ? Clock.NEVER : Math.min(start, now));
    }
    return records.stream()
        .flatMap(record -> outageStarts.select(record.target()).stream())
        .allMatch(start -> start.get() <= now - timeout.toNanos());
  }
}
