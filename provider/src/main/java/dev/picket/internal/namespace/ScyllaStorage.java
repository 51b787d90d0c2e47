package dev.picket.internal.namespace;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.EpochElection;
import dev.picket.internal.cluster.InstanceIdentity;
import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.lock.LockService;
import dev.picket.internal.cluster.lock.TokenReservation;
import dev.picket.internal.cluster.lock.TokenRowWriter;
import dev.picket.internal.cluster.recovery.FailureLog;
import dev.picket.internal.cluster.recovery.InDoubtRecordStore;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.cluster.recovery.ScyllaFailureLog;
import dev.picket.internal.config.ScyllaSettings;
import dev.picket.internal.cql.ControlPartition;
import dev.picket.internal.cql.ControlPartition.ControlRecord;
import dev.picket.internal.cql.ControlPartition.Kind;
import dev.picket.internal.cql.CqlClient;
import dev.picket.internal.cql.CqlEntryStore;
import dev.picket.internal.key.Digest;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.PeriodicTask;
import dev.picket.internal.util.TaskExecutor;
import java.util.List;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** Rows, tokens, in-doubt records and the epoch election in Scylla. */
final class ScyllaStorage implements RowStorage {
  private final int partitionCount;
  private final Clock clock;
  private final CqlClient client;
  private final CqlEntryStore allRows;
  private final ControlPartition control;
  private final InDoubtRecordStore records;
  private final EpochElection election;
  private final FailureLog failureLog;
  private @Nullable PeriodicTask electionTask;

  ScyllaStorage(
      String namespace,
      ScyllaSettings settings,
      InstanceIdentity identity,
      Partitioned<Partition> partitions,
      InDoubtRegistry inDoubt,
      Clock clock) {
    this.clock = clock;
    partitionCount = partitions.getCount();
    client = new CqlClient(settings);
    allRows = new CqlEntryStore(client, namespace, 0, Digest.BUCKETS, clock);
    control = new ControlPartition(client, namespace);
    records = new InDoubtRecordStore(control, inDoubt, partitions);
    election = new EpochElection(client, control, identity.name(), partitions, records, clock);
    failureLog = new ScyllaFailureLog(allRows, inDoubt, records, election);
  }

  @Override
  public CqlEntryStore getRows(Partition partition) {
    return new CqlEntryStore(
        client,
        allRows.namespace(),
        Partitioned.getFirstBucket(partition.index, partitionCount),
        Partitioned.getFirstBucket(partition.index + 1, partitionCount),
        clock);
  }

  @Override
  public LockService createLockService(Partition partition) {
    var tokens = new TokenReservation(control, partition.session, partitionCount);
    return new LockService(
        partition,
        client.getHealth(),
        Script.LOCK_KEYS,
        tokens::extendBlock,
        new TokenRowWriter(getRows(partition), tokens, partition.session.rows));
  }

  @Override
  public @Nullable String getScyllaProblem() {
    return client.getHealth().getFailureReason();
  }

  @Override
  public FailureLog getFailureLog() {
    return failureLog;
  }

  @Override
  public void connect() {
    try {
      client.start();
    } catch (CacheUnavailableException outage) {
      election.handleFailure(outage, clock.now());
    }
  }

  @Override
  public List<PeriodicTask> startTasks(TaskExecutor executor) {
    electionTask = executor.startPeriodicTask("election", election);
    return List.of(electionTask, executor.startPeriodicTask("scylla", client::reconnect));
  }

  @Override
  public List<String> listInstances() {
    return Lists.map(control.readRecords(Kind.INSTANCE), ControlRecord::name);
  }

  @Override
  public SortedSet<String> listCaches() {
    return allRows.listCaches();
  }

  /** The token reservation remains: later tokens must exceed those of these deletes. */
  @Override
  public void dropNamespace(Runnable clearCaches) {
    Runnable deleteRecords = records.prepareDeletion();
    clearCaches.run();
    deleteRecords.run();
  }

  @Override
  public void close() {
    if (electionTask != null) {
      // A later iteration would report an outage, or record this instance again.
      electionTask.close();
      if (client.getHealth().isUp()) {
        election.deleteInstanceRecords();
      }
    }
    client.close();
  }
}
