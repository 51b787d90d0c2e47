package dev.picket.examples.harness;

import static java.util.Objects.requireNonNull;

import dev.picket.examples.tenants.TenantPrices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;

/** One JVM of {@link TenantsRun}. It answers each command on its standard input with one line. */
final class TenantsProcess {
  static final int UPDATED_TENANT = 7;
  static final int READER_COUNT = 2;
  private static final int BATCH_SIZE = 500;

  private final int tenantCount;
  private final int productCount;
  private final MappedPriceTable table;
  private final TenantPrices prices;
  private final LongAdder updatedTenantReadCount = new LongAdder();
  private final LongAdder otherReadCount = new LongAdder();
  private final LongAdder staleCount = new LongAdder();
  private List<CompletableFuture<Void>> readers = List.of();
  private volatile boolean stopped;

  private TenantsProcess(CacheManager manager, String[] args) throws IOException {
    tenantCount = Integer.parseInt(args[1]);
    productCount = Integer.parseInt(args[2]);
    table = new MappedPriceTable(Path.of(args[0]), tenantCount);
    prices = new TenantPrices(manager, table);
  }

  /** The arguments are the table's file, the number of tenants, and that of each one's products. */
  public static void main(String[] args) throws IOException {
    try (var instances = new ManagerGroup()) {
      CacheManager manager = instances.openManager(new Properties());
      // A put waits until the instance has joined its namespace, and a load would not be stored.
      manager.createCache("ready", new MutableConfiguration<>()).put("ready", true);
      var process = new TenantsProcess(manager, args);
      for (String line; (line = IO.readln()) != null; ) {
        IO.println(process.executeCommand(line));
      }
    }
  }

  private String executeCommand(String command) {
    switch (command) {
      case "read-all" -> IntStream.range(0, tenantCount).forEach(this::readTenant);
      case "read-tenant" -> readTenant(UPDATED_TENANT);
      case "start-readers" ->
          readers = Stream.generate(this::startReader).limit(READER_COUNT).toList();
      case "stop-readers" -> {
        stopped = true;
        readers.forEach(CompletableFuture::join);
      }
      case "update" -> {
        long start = System.nanoTime();
        prices.raisePrices(UPDATED_TENANT, 1);
        table.recordUpdateEnd(UPDATED_TENANT);
        return Threads.getElapsed(start).toString();
      }
      case "take-counts" -> {
        return takeCounts().format();
      }
      default -> throw new IllegalArgumentException("Unknown command: " + command);
    }
    return "done";
  }

  private void readTenant(int tenant) {
    for (int from = 0; from < productCount; from += BATCH_SIZE) {
      List<Integer> products =
          IntStream.range(from, Math.min(from + BATCH_SIZE, productCount)).boxed().toList();
      long minSurcharge = table.getMinSurcharge(tenant);
      Map<Integer, Long> result = prices.getPrices(tenant, products);
      for (int product : products) {
        recordRead(tenant, requireNonNull(result.get(product)) - product, minSurcharge);
      }
    }
  }

  /** A platform thread, since a reader that only hits would never yield a virtual one's carrier. */
  private CompletableFuture<Void> startReader() {
    return CompletableFuture.runAsync(this::readUntilStopped, Thread.ofPlatform().daemon()::start);
  }

  private void readUntilStopped() {
    var random = ThreadLocalRandom.current();
    while (!stopped) {
      int tenant = random.nextBoolean() ? UPDATED_TENANT : random.nextInt(tenantCount);
      int product = random.nextInt(productCount);
      long minSurcharge = table.getMinSurcharge(tenant);
      recordRead(tenant, prices.getPrice(tenant, product) - product, minSurcharge);
    }
  }

  private void recordRead(int tenant, long surcharge, long minSurcharge) {
    (tenant == UPDATED_TENANT ? updatedTenantReadCount : otherReadCount).increment();
    if (surcharge < minSurcharge) {
      staleCount.increment();
    }
  }

  private TenantsRun.Counts takeCounts() {
    long updatedTenantLoadCount = table.takeLoadCount(UPDATED_TENANT);
    return new TenantsRun.Counts(
        updatedTenantReadCount.sumThenReset(),
        updatedTenantLoadCount,
        otherReadCount.sumThenReset(),
        IntStream.range(0, tenantCount).mapToLong(table::takeLoadCount).sum(),
        staleCount.sumThenReset());
  }
}
