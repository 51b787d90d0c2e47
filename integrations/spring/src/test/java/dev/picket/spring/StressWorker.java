package dev.picket.spring;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * One JVM of {@link StressTest}. Each update increments a price, and a mapped file has each row's
 * highest price whose transaction has ended in any JVM. A read is stale if it returns less than the
 * file had before the read, or its transaction, began. Rolled-back updates write a negative price.
 */
final class StressWorker {
  static final int ROW_COUNT = 8;
  private static final int THREAD_COUNT = 3;
  private static final int READS_PER_UPDATE = 200;
  private static final int READS_PER_TRANSACTION = 50;
  private static final List<UpdateVariant> UPDATES = List.of(UpdateVariant.values());
  private static final VarHandle PRICES =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

  private final PriceService service;
  private final TransactionTemplate readWrite;
  private final TransactionTemplate repeatableRead;
  private final ByteBuffer committedPrices;
  private final LongAdder readCount = new LongAdder();
  private final LongAdder staleCount = new LongAdder();
  private final LongAdder commitCount = new LongAdder();
  private final LongAdder rollbackCount = new LongAdder();

  private StressWorker(ApplicationContext context, Path priceFile) throws IOException {
    service = context.getBean(PriceService.class);
    readWrite = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    repeatableRead = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    repeatableRead.setIsolationLevel(ISOLATION_REPEATABLE_READ);
    repeatableRead.setReadOnly(true);
    try (var file = FileChannel.open(priceFile, CREATE, READ, WRITE)) {
      committedPrices = file.map(FileChannel.MapMode.READ_WRITE, 0, ROW_COUNT * Integer.BYTES);
    }
  }

  /** The arguments are the mapped file, the number of reads and a seed. */
  static void main(String[] args) throws Exception {
    int readsPerThread = Math.ceilDiv(Integer.parseInt(args[1]), THREAD_COUNT);
    long seed = Long.parseLong(args[2]);
    try (var context =
            ApplicationContexts.startContext(PriceService.Application.class, new Properties());
        var executor = Executors.newFixedThreadPool(THREAD_COUNT)) {
      var worker = new StressWorker(context, Path.of(args[0]));
      IO.println("ready");
      IO.readln();
      List<Callable<Object>> tasks =
          IntStream.range(0, THREAD_COUNT)
              .mapToObj(index -> new Random(seed * THREAD_COUNT + index))
              .map(random -> Executors.callable(() -> worker.runWorkload(random, readsPerThread)))
              .toList();
      for (Future<Object> result : executor.invokeAll(tasks)) {
        result.get();
      }
      IO.println(
          "%s %s %s %s %s"
              .formatted(
                  worker.readCount,
                  worker.staleCount,
                  worker.commitCount,
                  worker.rollbackCount,
                  worker.service.getSelectCount()));
    }
  }

  private void runWorkload(Random random, int reads) {
    for (int index = 0; index < reads; index++) {
      int id = random.nextInt(ROW_COUNT);
      if (random.nextInt(READS_PER_UPDATE) == 0) {
        updateRow(id, random);
      }
      IntSupplier read =
          random.nextBoolean() ? () -> service.getPrice(id) : () -> service.getPriceSync(id);
      int minPrice = getCommittedPrice(id);
      int price =
          random.nextInt(READS_PER_TRANSACTION) == 0
              ? readInTransaction(random.nextBoolean() ? readWrite : repeatableRead, id, read)
              : read.getAsInt();
      readCount.increment();
      if (price < minPrice) {
        staleCount.increment();
      }
    }
  }

  private int readInTransaction(TransactionTemplate template, int id, IntSupplier read) {
    return template.execute(_ -> {
      // Takes the snapshot before the cached method runs.
      service.selectPrice(id);
      return read.getAsInt();
    });
  }

  private void updateRow(int id, Random random) {
    UpdateVariant update = UPDATES.get(random.nextInt(UPDATES.size()));
    var price = new AtomicInteger();
    Runnable increment = () -> update.run(service, id, () -> price.set(service.incrementPrice(id)));
    switch (random.nextInt(5)) {
      case 0 -> {
        rollBackUpdate(update, id);
        return;
      }
      case 1, 2 -> increment.run();
      default ->
          readWrite.executeWithoutResult(_ -> {
            increment.run();
            if (service.getPrice(id) != price.get()) {
              staleCount.increment();
            }
          });
    }
    commitCount.increment();
    for (int committedPrice = getCommittedPrice(id);
        committedPrice < price.get();
        committedPrice = getCommittedPrice(id)) {
      PRICES.compareAndSet(committedPrices, id * Integer.BYTES, committedPrice, price.get());
    }
  }

  private void rollBackUpdate(UpdateVariant update, int id) {
    readWrite.executeWithoutResult(status -> {
      update.run(service, id, () -> service.updatePrice(id, -1));
      service.getPrice(id);
      service.getPriceSync(id);
      status.setRollbackOnly();
    });
    rollbackCount.increment();
  }

  private int getCommittedPrice(int id) {
    return (int) PRICES.getVolatile(committedPrices, id * Integer.BYTES);
  }
}
