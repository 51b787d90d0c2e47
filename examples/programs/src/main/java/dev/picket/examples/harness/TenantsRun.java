package dev.picket.examples.harness;

import dev.picket.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;

/** Two JVMs cache every tenant's prices, and read them while one tenant's are invalidated. */
record TenantsRun(
    Scale scale,
    long initialLoadCount,
    Duration fillTime,
    List<Duration> updateTimes,
    Counts counts)
    implements Report {
  private static final Duration COMMAND_TIMEOUT = Duration.ofMinutes(10);

  /** {@code productCount} is the number of entries of each tenant. */
  record Scale(int tenantCount, int productCount, int updateCount) {
    static final Scale FULL = new Scale(100, 10_000, 10);
  }

  /** Reads and loads of the updated tenant's prices, and of the other tenants'. */
  record Counts(
      long tenantReads, long tenantLoads, long otherReads, long otherLoads, long staleReads) {
    String format() {
      return "%s %s %s %s %s"
          .formatted(tenantReads, tenantLoads, otherReads, otherLoads, staleReads);
    }

    /** Adds up the results of {@link #format}. */
    static Counts parseSum(List<String> lines) {
      var sums = new long[5];
      for (String line : lines) {
        String[] fields = line.split(" ", -1);
        Arrays.setAll(sums, index -> sums[index] + Long.parseLong(fields[index]));
      }
      return new Counts(sums[0], sums[1], sums[2], sums[3], sums[4]);
    }
  }

  static TenantsRun run(Properties settings, Scale scale) throws IOException {
    Path file = Files.createTempFile("picket-prices", null);
    var builder =
        ChildJvm.of(TenantsProcess.class)
            .properties(settings)
            .jvmOptions("-Xmx2g")
            .property("picket.max-memory", "1G")
            // Otherwise most of a million entries would need a call to Redis at their next use.
            .property("picket.directory-size", "2000000")
            .arguments(
                file.toString(),
                Integer.toString(scale.tenantCount),
                Integer.toString(scale.productCount));
    try (ChildJvm first = builder.start();
        ChildJvm second = builder.start()) {
      List<ChildJvm> jvms = List.of(first, second);
      // One at a time: the first loads the prices, and the second reads them from Redis.
      long start = System.nanoTime();
      jvms.forEach(jvm -> jvm.ask("read-all", COMMAND_TIMEOUT));
      Duration fillTime = Threads.getElapsed(start);
      Counts initial = Counts.parseSum(askAll(jvms, "take-counts"));
      askAll(jvms, "start-readers");
      List<Duration> updateTimes = new ArrayList<>();
      for (int index = 0; index < scale.updateCount; index++) {
        // Lets the readers reach their hit rate, so that many reads overlap the update.
        Threads.sleep(Duration.ofMillis(200));
        updateTimes.add(Duration.parse(jvms.get(index % 2).ask("update")));
        askAll(jvms, "read-tenant");
      }
      askAll(jvms, "stop-readers");
      askAll(jvms, "read-all");
      return new TenantsRun(
          scale,
          initial.tenantLoads + initial.otherLoads,
          fillTime,
          updateTimes.stream().sorted().toList(),
          Counts.parseSum(askAll(jvms, "take-counts")));
    } finally {
      Files.delete(file);
    }
  }

  private static List<String> askAll(List<ChildJvm> jvms, String command) {
    jvms.forEach(jvm -> jvm.send(command));
    return jvms.stream().map(jvm -> jvm.receive(COMMAND_TIMEOUT)).toList();
  }

  @Override
  public String formatText() {
    return """
    Two JVMs, each with %d reader threads, cache %,d prices of %,d tenants.
    They take turns to raise the %,d prices of tenant %d, and to invalidate its tag.
      initial loads: %,d; both JVMs had every price after %,d s
      calls of invalidateTag: %,d
      time of invalidateTag: median %,.1f ms, longest %,.1f ms
      that tenant: %,d reads, %,d loads
      other tenants: %,d reads, %,d hits, %,d loads
      stale reads: %,d
    """
        .formatted(
            TenantsProcess.READER_COUNT,
            scale.tenantCount * scale.productCount,
            scale.tenantCount,
            scale.productCount,
            TenantsProcess.UPDATED_TENANT,
            initialLoadCount,
            fillTime.toSeconds(),
            updateTimes.size(),
            updateTimes.get(updateTimes.size() / 2).toNanos() / 1e6,
            updateTimes.getLast().toNanos() / 1e6,
            counts.tenantReads,
            counts.tenantLoads,
            counts.otherReads,
            counts.otherReads - counts.otherLoads,
            counts.otherLoads,
            counts.staleReads);
  }

  @Override
  public boolean isCorrect() {
    return counts.staleReads == 0
        && counts.otherLoads == 0
        && counts.tenantLoads >= (long) scale.updateCount * scale.productCount;
  }
}
