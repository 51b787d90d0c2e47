package dev.picket.tck;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Writes the results of one TCK run to a file, one record per line, for {@link TckResultsTest}: a
 * listener cannot fail the build itself. The TCK reports an excluded test as passed, and records
 * the exclusion only in its log.
 */
final class TckResultRecorder extends Handler implements TestExecutionListener {
  static final String PASSED = "passed ";
  static final String EXCLUDED = "excluded ";
  static final String FENCE_READS = "fence-reads ";

  private final String store;
  private final LongSupplier fenceReadCount;
  private final List<String> records = new CopyOnWriteArrayList<>();

  TckResultRecorder(String store, LongSupplier fenceReadCount) {
    this.store = store;
    this.fenceReadCount = fenceReadCount;
  }

  /** Returns the records with prefix {@code kind} from this build's run on {@code store}. */
  static List<String> readRecords(String store, String kind) throws IOException {
    return Files.readAllLines(getResultFile(store)).stream()
        .filter(line -> line.startsWith(kind))
        .map(line -> line.substring(kind.length()))
        .toList();
  }

  private static Path getResultFile(String store) {
    return Path.of(System.getProperty("tck.results"), store + ".txt");
  }

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    Logger.getLogger("").addHandler(this);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest() && result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
      records.add(PASSED + test.getUniqueId());
    }
  }

  @Override
  public void publish(LogRecord log) {
    if (String.valueOf(log.getMessage()).contains("EXCLUDING TEST")) {
      records.add(EXCLUDED + log.getMessage());
    }
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    Logger.getLogger("").removeHandler(this);
    records.add(FENCE_READS + fenceReadCount.getAsLong());
    try {
      Files.createDirectories(getResultFile(store).getParent());
      Files.write(getResultFile(store), records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
