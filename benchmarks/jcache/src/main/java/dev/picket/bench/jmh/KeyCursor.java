package dev.picket.bench.jmh;

import dev.picket.bench.workload.DataSet;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.ThreadParams;

/** One thread's position in the key array. Threads start at evenly spaced indexes. */
@State(Scope.Thread)
public class KeyCursor {
  private static final int CALLS_PER_WRITE = 100;

  private int entryCount;
  private int index;
  private int batchIndex;
  private int callsUntilWrite;

  @Setup
  public void setUp(BenchmarkParams benchmark, ThreadParams thread) {
    entryCount =
        JmhRunner.getCacheSpec(benchmark.getParam(JmhRunner.CASE_ID_PARAMETER)).entryCount();
    index = entryCount * thread.getThreadIndex() / thread.getThreadCount();
    callsUntilWrite = 1 + CALLS_PER_WRITE * thread.getThreadIndex() / thread.getThreadCount();
  }

  int nextIndex() {
    index = index + 1 == entryCount ? 0 : index + 1;
    return index;
  }

  int nextBatchIndex() {
    batchIndex = (batchIndex + 1) % (entryCount / DataSet.BATCH_SIZE);
    return batchIndex;
  }

  /** Returns true on every 100th call, and then skips an index so that all keys are written. */
  boolean isWrite() {
    if (--callsUntilWrite > 0) {
      return false;
    }
    callsUntilWrite = CALLS_PER_WRITE;
    nextIndex();
    return true;
  }
}
