package dev.picket.internal.cluster.recovery;

import static java.util.stream.Collectors.toSet;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.EpochElection;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.row.TokenEntryStore;
import dev.picket.internal.row.TokenEntryStore.RowVersion;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Stores in-doubt records in Scylla, and deletes their rows, so that they outlive Redis's state.
 */
public record ScyllaFailureLog(
    TokenEntryStore rows,
    InDoubtRegistry inDoubt,
    InDoubtRecordStore recordStore,
    EpochElection election)
    implements FailureLog {
  /** Reads the row versions now: once another instance knows, it may repair and rewrite a key. */
  @Override
  public Consumer<List<InDoubtRecord>> prepareToStore(List<InDoubtRecord> batch) {
    String cache = batch.getFirst().target().cache();
    try {
      List<RowVersion> versions =
          rows.readVersions(cache, Target.getDigests(Lists.map(batch, InDoubtRecord::target)));
      // A write on this instance may have repaired a key meanwhile, and then this is its new row.
      Set<Target> pending =
          batch.stream().filter(inDoubt::isCurrent).map(InDoubtRecord::target).collect(toSet());
      List<RowVersion> stale =
          Lists.filter(versions, version -> pending.contains(new Target(cache, version.digest())));
      return records -> tryStore(records, cache, stale);
    } catch (CacheUnavailableException _) {
      return _ -> {};
    }
  }

  private void tryStore(List<InDoubtRecord> records, String cache, List<RowVersion> versions) {
    try {
      rows.deleteVersions(cache, versions);
      recordStore.storeRecords(records);
    } catch (CacheUnavailableException _) {
      // The records stay unstored, and FailedWriteReporter.storePending() tries again.
    }
  }

  @Override
  public void refreshRecords(List<InDoubtRecord> records) {
    recordStore.refreshRecords(records);
  }

  @Override
  public void deleteRecords(List<InDoubtRecord> records) {
    recordStore.deleteRecords(records);
  }

  @Override
  public void loadRecords() {
    recordStore.loadPages();
  }

  @Override
  public boolean isWaitOver(List<InDoubtRecord> records, Duration timeout) {
    // An instance that records its epoch after this read finds the records in its own read.
    return election.hasBeenFailingFor(timeout)
        || (records.stream().allMatch(inDoubt::isStored)
            && election.areOtherInstancesInactive(Lists.map(records, InDoubtRecord::target)));
  }
}
