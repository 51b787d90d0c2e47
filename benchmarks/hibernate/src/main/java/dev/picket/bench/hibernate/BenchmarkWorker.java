package dev.picket.bench.hibernate;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** The JVM of one provider. It prints one response line for each request on standard input. */
final class BenchmarkWorker {
  private static final Duration ITERATION_TIME = Duration.ofMillis(200);
  private static final int WARMUP_ITERATIONS = 22;
  private static final int MEASUREMENT_ITERATIONS = 9;
  private static final int PROFILE_ITERATIONS = 15;

  private final LongAdder statementCount = new LongAdder();
  private final SessionFactory factory;
  private long sessionCount;

  private BenchmarkWorker(Provider provider) throws IOException {
    var configuration =
        new Configuration()
            .addAnnotatedClass(Item.class)
            .setProperty("hibernate.connection.url", "jdbc:h2:mem:items")
            .setProperty("hibernate.hbm2ddl.auto", "create")
            .setProperty("hibernate.cache.use_query_cache", true)
            .setProperty("hibernate.cache.region_prefix", "bench-" + UUID.randomUUID())
            .setStatementInspector(sql -> {
              statementCount.increment();
              return sql;
            });
    configuration.getProperties().putAll(provider.createSettings());
    factory = configuration.buildSessionFactory();
    factory.inTransaction(session -> {
      for (long id = 0; id < Workload.ITEM_COUNT; id++) {
        session.persist(new Item(id, id % Workload.SHELF_COUNT));
      }
    });
  }

  public static void main(String[] args) throws IOException {
    var worker = new BenchmarkWorker(Provider.valueOf(args[0]));
    worker.warmUp();
    for (String request = IO.readln(); request != null; request = IO.readln()) {
      List<String> tokens = List.of(request.split(" ", 2));
      var workload = Workload.valueOf(tokens.getLast());
      IO.println(
          "= "
              + (tokens.getFirst().equals("time")
                  ? worker.measureTime(workload)
                  : worker.recordProfile(workload)));
    }
  }

  private void warmUp() {
    long before;
    int passCount = 0;
    do {
      if (++passCount > 100) {
        throw new IllegalStateException("Reads still run SQL after 100 warm-up passes");
      }
      before = statementCount.sum();
      for (Workload workload : Workload.values()) {
        IntStream.range(0, Workload.ITEM_COUNT).forEach(n -> workload.runSession(factory, n));
      }
    } while (statementCount.sum() > before);
    for (int i = 0; i < WARMUP_ITERATIONS; i++) {
      Stream.of(Workload.values()).forEach(this::runIteration);
    }
  }

  /** Returns the microseconds per session of the median iteration. */
  private String measureTime(Workload workload) {
    long before = statementCount.sum();
    double[] iterationMicros =
        IntStream.range(0, MEASUREMENT_ITERATIONS)
            .mapToDouble(_ -> runIteration(workload))
            .sorted()
            .toArray();
    if (statementCount.sum() > before) {
      throw new IllegalStateException(workload + " ran SQL while it was timed");
    }
    return Double.toString(iterationMicros[MEASUREMENT_ITERATIONS / 2]);
  }

  private String recordProfile(Workload workload) throws IOException {
    return JfrProfiler.profileTask(
        () -> IntStream.range(0, PROFILE_ITERATIONS).forEach(_ -> runIteration(workload)));
  }

  private double runIteration(Workload workload) {
    long startSessionCount = sessionCount;
    long start = System.nanoTime();
    long elapsed;
    do {
      for (int i = 0; i < 32; i++) {
        workload.runSession(factory, sessionCount++);
      }
      elapsed = System.nanoTime() - start;
    } while (elapsed < ITERATION_TIME.toNanos());
    return elapsed / 1e3 / (sessionCount - startSessionCount);
  }
}
