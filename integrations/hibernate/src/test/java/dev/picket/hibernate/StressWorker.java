package dev.picket.hibernate;

import dev.picket.hibernate.Model.Product;
import dev.picket.testkit.ChildJvm;
import jakarta.persistence.LockModeType;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.hibernate.CacheMode;
import org.hibernate.Session;

/**
 * One JVM of the stress test. A memory-mapped file has each product's last generation whose commit
 * has returned in any JVM. A read is stale if it returns less than the file had before it began.
 */
final class StressWorker {
  static final int PRODUCT_COUNT = 8;

  /** The minimum number of reads between two writes of one JVM. */
  static final long MIN_READS_PER_WRITE = Long.getLong("stress.pace", 500);

  private static final long ROLLED_BACK_GENERATION = Long.MAX_VALUE;
  private static final List<ReadKind> READS =
      List.of(
          ReadKind.ENTITY,
          ReadKind.COLLECTION,
          ReadKind.QUERY,
          ReadKind.ENTITY_QUERY,
          ReadKind.NATIVE_QUERY);

  /** The counters that all JVMs share. They follow the generations in the file. */
  enum Counter {
    READS,
    HITS,
    COMMITS,
    ROLLBACKS,
    BULK_UPDATES,
    EVICTIONS,
    STALE_ENTITIES,
    STALE_COLLECTIONS,
    STALE_QUERIES,
    UNCOMMITTED
  }

  /** The generations and counters in the memory-mapped file. */
  static final class SharedCounters {
    private static final VarHandle LONG_ELEMENT = ValueLayout.JAVA_LONG.arrayElementVarHandle();
    private final MemorySegment segment;

    SharedCounters(Path file) throws IOException {
      try (var channel =
          FileChannel.open(
              file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
        long bytes = 8L * (PRODUCT_COUNT + Counter.values().length);
        segment = channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, Arena.ofAuto());
      }
    }

    long getGeneration(long id) {
      return (long) LONG_ELEMENT.getVolatile(segment, 0L, id);
    }

    void recordCommit(long id, long generation) {
      for (long current = getGeneration(id); current < generation; current = getGeneration(id)) {
        LONG_ELEMENT.compareAndSet(segment, 0L, id, current, generation);
      }
    }

    @SuppressWarnings("EnumOrdinal") // All JVMs run the same class.
    long add(Counter counter, long amount) {
      return (long)
          LONG_ELEMENT.getAndAdd(segment, 0L, (long) PRODUCT_COUNT + counter.ordinal(), amount);
    }

    long get(Counter counter) {
      return add(counter, 0);
    }
  }

  private final Node node;
  private final SharedCounters counters;
  private final long targetReadCount;
  private int writeCount;

  private StressWorker(Node node, SharedCounters counters, long targetReadCount) {
    this.node = node;
    this.counters = counters;
    this.targetReadCount = targetReadCount;
  }

  static ChildJvm.Builder createJvmBuilder(Class<?> main) {
    return ChildJvm.of(main).jvmOptions("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m");
  }

  /**
   * The arguments are the database URL, the counters file and the read count. Hibernate's settings
   * are system properties.
   */
  public static void main(String[] args) throws IOException {
    Thread.setDefaultUncaughtExceptionHandler((_, e) -> {
      IO.println("failed: " + e);
      System.getLogger("stress").log(Level.ERROR, "A thread failed", e);
    });
    var worker =
        new StressWorker(
            new Node(args[0], System.getProperties()),
            new SharedCounters(Path.of(args[1])),
            Long.parseLong(args[2]));
    IO.println("ready");
    for (String command = IO.readln(); command != null; command = IO.readln()) {
      switch (command) {
        case "run" -> worker.startThreads();
        case "hang" -> worker.hangAfterCommit();
        default -> throw new IllegalArgumentException(command);
      }
    }
  }

  private void startThreads() {
    var seeds = new SplittableRandom(ProcessHandle.current().pid());
    List<Consumer<SplittableRandom>> loops =
        List.of(this::readRandomProduct, this::readRandomProduct, this::writeRandomProduct);
    for (var loop : loops) {
      SplittableRandom random = seeds.split();
      Thread.ofPlatform()
          .daemon()
          .start(() -> {
            while (counters.get(Counter.READS) < targetReadCount) {
              loop.accept(random);
            }
          });
    }
  }

  private void readRandomProduct(SplittableRandom random) {
    checkRead(
        node, counters, READS.get(random.nextInt(READS.size())), random.nextInt(PRODUCT_COUNT));
  }

  static void checkAllReads(Node node, SharedCounters counters) {
    for (int id = 0; id < PRODUCT_COUNT; id++) {
      for (ReadKind read : READS) {
        checkRead(node, counters, read, id);
      }
    }
  }

  private static void checkRead(Node node, SharedCounters counters, ReadKind read, long id) {
    long minGeneration = counters.getGeneration(id);
    var usedSql = new AtomicBoolean();
    long actualGeneration =
        node.factory.fromSession(session -> {
          Node.runAfterNextStatement(session, () -> usedSql.set(true));
          return read.readGeneration(session, id);
        });
    if (actualGeneration == ROLLED_BACK_GENERATION) {
      counters.add(Counter.UNCOMMITTED, 1);
    } else if (actualGeneration < minGeneration) {
      counters.add(
          switch (read) {
            case ENTITY, NATURAL_ID -> Counter.STALE_ENTITIES;
            case COLLECTION -> Counter.STALE_COLLECTIONS;
            case QUERY, ENTITY_QUERY, NATIVE_QUERY -> Counter.STALE_QUERIES;
          },
          1);
    }
    counters.add(Counter.HITS, usedSql.get() ? 0 : 1);
    counters.add(Counter.READS, 1);
  }

  private void writeRandomProduct(SplittableRandom random) {
    long startReadCount = counters.get(Counter.READS);
    long id = random.nextInt(PRODUCT_COUNT);
    if (++writeCount % 50 == 3) {
      counters.recordCommit(id, node.factory.fromTransaction(session -> bulkUpdate(session, id)));
      counters.add(Counter.BULK_UPDATES, 1);
    } else if (writeCount % 10 == 2) {
      node.factory.inSession(session -> rollBack(session, id));
      counters.add(Counter.ROLLBACKS, 1);
    } else {
      counters.recordCommit(
          id, node.factory.fromTransaction(session -> incrementGeneration(session, id)));
      counters.add(Counter.COMMITS, 1);
    }
    if (random.nextBoolean()) {
      node.factory.getCache().evict(Product.class, id);
      node.factory.getCache().evictCollectionData(Product.class.getName() + ".tags", id);
      counters.add(Counter.EVICTIONS, 1);
    }
    // Lets the readers fill the caches, so that the next commit has entries to invalidate.
    while (counters.get(Counter.READS)
        < Math.min(startReadCount + MIN_READS_PER_WRITE, targetReadCount)) {
      LockSupport.parkNanos(2_000_000);
    }
  }

  /** Locks the row, and bypasses the cache so that a stale entry cannot corrupt the database. */
  private static Product lockProduct(Session session, long id) {
    session.setCacheMode(CacheMode.PUT);
    return session.find(Product.class, id, LockModeType.PESSIMISTIC_WRITE);
  }

  private static long incrementGeneration(Session session, long id) {
    Product product = lockProduct(session, id);
    product.setGeneration(product.price + 1);
    return product.price;
  }

  private static long bulkUpdate(Session session, long id) {
    session
        .createMutationQuery("update Product set price = price + 1 where id = " + id)
        .executeUpdate();
    session
        .createNativeMutationQuery("update tags set tag = tag + 1 where product = " + id)
        .executeUpdate();
    return session
        .createSelectionQuery("select price from Product where id = " + id, Long.class)
        .getSingleResult();
  }

  private static void rollBack(Session session, long id) {
    session.beginTransaction();
    lockProduct(session, id).setGeneration(ROLLED_BACK_GENERATION);
    session.flush();
    session.clear();
    READS.forEach(read -> read.readGeneration(session, id));
    session.getTransaction().rollback();
  }

  /** Blocks between the database commit and the cache removal, until this JVM is killed. */
  private void hangAfterCommit() {
    node.factory.inTransaction(session -> {
      long generation = incrementGeneration(session, 0);
      Node.runAfterDatabaseCommit(
          session,
          () -> {
            counters.recordCommit(0, generation);
            IO.println("committed");
            IO.readln();
          });
    });
  }
}
