package dev.picket.internal.cluster.recovery;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Where in-doubt records are kept, besides their instance's {@link InDoubtRegistry}. */
public interface FailureLog {
  /**
   * Called before the targets of one batch are revoked. The result stores those of its records that
   * get no abandoned lock. Neither throws in an outage, which leaves the records unstored.
   */
  Consumer<List<InDoubtRecord>> prepareToStore(List<InDoubtRecord> batch);

  /** Ends those of {@code records} that another instance has repaired. */
  void refreshRecords(List<InDoubtRecord> records);

  /** Ends {@code records}, which this instance has repaired. */
  void deleteRecords(List<InDoubtRecord> records);

  /** Reads other instances' records into the registry. */
  void loadRecords();

  /**
   * Whether to stop waiting for the repair of {@code records}: no other instance can serve their
   * targets, or an outage of {@code timeout} has made that impossible to learn.
   */
  boolean isWaitOver(List<InDoubtRecord> records, Duration timeout);
}
