package dev.picket.examples.harness;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.picket.examples.stock.Stock;
import dev.picket.examples.stock.StockTable;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Sells random items on random instances, while readers on each instance check every result. */
final class StockTraffic {
  static final int READERS_PER_INSTANCE = 4;

  /** Bounds the backlog: an overloaded machine reports a lower update rate instead. */
  static final int MAX_CONCURRENT_SALES = 64;

  /**
   * A read's wait ends when it queries the database or, if it does not, when it returns.
   *
   * @param stalledWait the maximum wait during an update that does not finish
   * @param lostUpdates the difference between the table's quantities and the recorded sales
   */
  record TrafficStats(
      int updates,
      double updatesPerSecond,
      long reads,
      long databaseReads,
      long staleReads,
      int lostUpdates,
      Duration p99Wait,
      Duration maxWait,
      Duration stalledWait) {}

  private final List<Stock> instances;
  private final int itemCount;

  /** The last item, which the random traffic leaves out, so that it has no entry. */
  private final int uncachedItem;

  private final AtomicIntegerArray sales;

  /**
   * Each item's quantity after its last completed sale. Quantities only decrease, so a read that
   * returns more is stale.
   */
  private final AtomicIntegerArray remainingQuantities;

  private final LongAdder databaseReads = new LongAdder();
  private final LongAdder staleReads = new LongAdder();
  private volatile boolean selling;

  StockTraffic(List<Stock> instances, int itemCount) {
    this.instances = instances;
    this.itemCount = itemCount;
    uncachedItem = itemCount - 1;
    sales = new AtomicIntegerArray(itemCount);
    remainingQuantities =
        new AtomicIntegerArray(
            IntStream.generate(() -> SlowDatabase.INITIAL_QUANTITY).limit(itemCount).toArray());
  }

  /** Stale reads and lost updates count in the warm-up too. */
  TrafficStats run(StockTable table, StockRun.Scale scale) {
    // The first write of a namespace waits until the namespace is ready.
    sellItem(instances.getFirst(), 0);
    generateTraffic(scale.updatesPerSecond(), scale.warmUpSeconds());
    databaseReads.reset();
    long start = System.nanoTime();
    long[] waits = generateTraffic(scale.updatesPerSecond(), scale.seconds());
    int updates = scale.updatesPerSecond() * scale.seconds();
    double rate = updates * 1e9 / (System.nanoTime() - start);
    long fromDatabase = databaseReads.sum();
    Arrays.sort(waits);

    Duration stalledWait = readDuringStalledUpdate();
    instances.forEach(
        stock -> IntStream.range(0, itemCount).forEach(item -> readItem(stock, item)));
    return new TrafficStats(
        updates,
        rate,
        waits.length,
        fromDatabase,
        staleReads.sum(),
        IntStream.range(0, itemCount).map(item -> countLostUpdates(table, item)).sum(),
        Duration.ofNanos(waits[(int) (waits.length * 0.99)]),
        Duration.ofNanos(waits[waits.length - 1]),
        stalledWait);
  }

  /** Sells and reads for {@code seconds}, and returns each read's wait in nanoseconds. */
  private long[] generateTraffic(int updatesPerSecond, int seconds) {
    selling = true;
    var readers =
        Threads.startCall(() ->
            Threads.runConcurrently(
                READERS_PER_INSTANCE * instances.size(),
                i -> readWhileSelling(instances.get(i % instances.size()))));
    try {
      sellAtRandom(updatesPerSecond * seconds, Duration.ofSeconds(seconds));
    } finally {
      selling = false;
    }
    return readers.join().stream().flatMapToLong(Arrays::stream).toArray();
  }

  private int countLostUpdates(StockTable table, int item) {
    return Math.abs(table.getQuantity(item) - (SlowDatabase.INITIAL_QUANTITY - sales.get(item)));
  }

  private void sellAtRandom(int updates, Duration time) {
    var permits = new Semaphore(MAX_CONCURRENT_SALES);
    Threads.runStaggered(
        updates,
        time,
        _ -> {
          permits.acquireUninterruptibly();
          try {
            return sellItem(instances.get(nextRandom(instances.size())), nextRandom(uncachedItem));
          } finally {
            permits.release();
          }
        });
  }

  private long[] readWhileSelling(Stock stock) {
    var waits = LongStream.builder();
    do {
      waits.add(readItem(stock, nextRandom(uncachedItem)));
      Threads.sleep(Duration.ofMillis(2));
    } while (selling);
    return waits.build().toArray();
  }

  /**
   * The worst case for a reader: a key with no entry, whose update is stalled. The update resumes
   * only after every instance's read has returned, so no read can wait for its completion.
   */
  private Duration readDuringStalledUpdate() {
    var maxWaitNanos = new AtomicLong();
    Runnable stall =
        () -> {
          CompletableFuture<List<Long>> reads =
              Threads.startCall(() ->
                  Threads.runConcurrently(
                      instances.size(), i -> readItem(instances.get(i), uncachedItem)));
          maxWaitNanos.set(Collections.max(reads.orTimeout(25, SECONDS).join()));
        };
    ScopedValue.where(SlowDatabase.ON_UPDATE, stall)
        .run(() -> sellItem(instances.getFirst(), uncachedItem));
    return Duration.ofNanos(maxWaitNanos.get());
  }

  private int sellItem(Stock stock, int item) {
    int quantity = stock.sell(item);
    sales.incrementAndGet(item);
    return remainingQuantities.accumulateAndGet(item, quantity, Math::min);
  }

  /** Reads and checks an item, and returns the wait in nanoseconds. */
  private long readItem(Stock stock, int item) {
    int maxQuantity = remainingQuantities.get(item);
    long start = System.nanoTime();
    var wait = new AtomicLong(-1);
    Runnable endWait = () -> wait.compareAndSet(-1, System.nanoTime() - start);
    if (ScopedValue.where(SlowDatabase.ON_READ, endWait).call(() -> stock.getQuantity(item))
        > maxQuantity) {
      staleReads.increment();
    }
    if (wait.get() >= 0) {
      databaseReads.increment();
    }
    endWait.run();
    return wait.get();
  }

  private static int nextRandom(int bound) {
    return ThreadLocalRandom.current().nextInt(bound);
  }
}
