package dev.picket.bench.jmh;

import dev.picket.bench.client.BaselineClient;
import dev.picket.bench.workload.DataSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Only the network round trips of Picket's operations, for a single instance. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class NetworkBaselineBenchmark {
  @Param("")
  public String id;

  private final String cacheName = UUID.randomUUID().toString();
  private BaselineClient client;
  private DataSet data;

  @Setup
  public void setUp() {
    client = BaselineClient.getInstance();
    data = new DataSet(JmhRunner.getCacheSpec(id));
    data.batches.forEach(this::writeEntries);
  }

  @Benchmark
  public Object get(KeyCursor cursor) {
    return readEntries(List.of(data.keys[cursor.nextIndex()]));
  }

  @Benchmark
  public Object getAll(KeyCursor cursor) {
    return readEntries(List.copyOf(data.keySets.get(cursor.nextBatchIndex())));
  }

  @Benchmark
  public void put(KeyCursor cursor) {
    int i = cursor.nextIndex();
    writeEntries(Map.of(data.keys[i], data.values[i]));
  }

  @Benchmark
  public void putAll(KeyCursor cursor) {
    writeEntries(data.batches.get(cursor.nextBatchIndex()));
  }

  /** Reads no row: the lock script's reply shows Picket that its cached entry is current. */
  @Benchmark
  public void invoke(KeyCursor cursor) {
    int i = cursor.nextIndex();
    BaselineClient.Batch batch = client.createBatch(cacheName, List.of(data.keys[i]));
    long token = batch.lock();
    batch.revoke();
    batch.writeRows(List.of(data.values[i]), token);
    batch.unlock();
  }

  private void writeEntries(Map<Object, Object> entries) {
    BaselineClient.Batch batch = client.createBatch(cacheName, List.copyOf(entries.keySet()));
    batch.writeRows(List.copyOf(entries.values()), batch.lockAndRevoke());
    batch.unlock();
  }

  private List<Object> readEntries(List<Object> keys) {
    BaselineClient.Batch batch = client.createBatch(cacheName, keys);
    batch.getFences();
    return batch.readRows();
  }
}
