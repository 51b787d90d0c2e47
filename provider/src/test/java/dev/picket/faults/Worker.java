package dev.picket.faults;

import static dev.picket.testkit.support.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCachingProvider;
import dev.picket.PicketManager;
import dev.picket.Status;
import dev.picket.internal.jcache.CacheManagerImpl;
import dev.picket.races.SkewedClock;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;

/**
 * One instance in a child JVM. It runs the workload, and replies {@code done} to each command on
 * standard input.
 */
final class Worker {
  private static final int READER_COUNT = 2;
  private static final int WRITER_COUNT = 8;
  private static final int OPTIONS_CALLER_COUNT = 2;
  private static final int THREAD_COUNT = READER_COUNT + 1 + WRITER_COUNT + OPTIONS_CALLER_COUNT;
  private static final int READS_PER_ITERATION = 10;
  private static final int PEEKS_PER_ITERATION = 150;
  private static final Duration READ_DELAY = Duration.ofMillis(50);
  private static final Duration PEEK_DELAY = Duration.ofMillis(6);
  private static final Duration WRITE_DELAY = Duration.ofMillis(150);

  private static final Duration FAILURE_BACKOFF = Duration.ofMillis(400);

  private final Semaphore runPermits = new Semaphore(0, true);
  private final SplittableRandom seeds;

  private Worker(long seed) {
    seeds = new SplittableRandom(seed);
  }

  /**
   * Takes the worker id, the shared directory, the random seed and the name of a {@link Mutation}.
   */
  static void main(String[] arguments) throws ReflectiveOperationException {
    Mutation.valueOf(arguments[3]).apply();
    int workerId = Integer.parseInt(arguments[0]);
    new Worker(Long.parseLong(arguments[2]) + workerId).run(workerId, Path.of(arguments[1]));
  }

  private void run(int workerId, Path directory) {
    var clock = new SkewedClock(0);
    var properties = new Properties();
    properties.setProperty("picket.caches.%s.shared".formatted(CacheKind.TAGGED_UNSHARED), "false");
    try (var manager =
        new CacheManagerImpl(
            new PicketCachingProvider(),
            URI.create("urn:worker"),
            Worker.class.getClassLoader(),
            properties,
            clock,
            _ -> {})) {
      var workload = new Workload(workerId, directory, manager);
      var optionsWorkload = new OptionsWorkload(workload, directory, manager);
      Cache<Integer, Integer> probes = manager.createCache("probes", new MutableConfiguration<>());
      startLoopThreads(
          READER_COUNT,
          random -> {
            for (int i = 0; i < READS_PER_ITERATION; i++) {
              workload.read(random);
            }
            return READ_DELAY;
          });
      startLoopThreads(
          1,
          random -> {
            for (int i = 0; i < PEEKS_PER_ITERATION; i++) {
              workload.peek(random);
              if (i % 5 == 0) {
                optionsWorkload.peek(random);
              }
            }
            return PEEK_DELAY;
          });
      startLoopThreads(
          WRITER_COUNT, random -> workload.write(random) ? WRITE_DELAY : FAILURE_BACKOFF);
      startLoopThreads(
          OPTIONS_CALLER_COUNT,
          random -> optionsWorkload.call(random) ? READ_DELAY : FAILURE_BACKOFF);
      for (String line = IO.readln(); line != null; line = IO.readln()) {
        String[] tokens = line.split(" ", 2);
        switch (tokens[0]) {
          case "run" -> runPermits.release(THREAD_COUNT);
          case "pause" -> runPermits.acquireUninterruptibly(THREAD_COUNT);
          case "skew" -> clock.setSkewMillis(Long.parseLong(tokens[1]));
          case "bulk" -> workload.putManyUnrecordedKeys();
          case "register" -> workload.readNewKeys(Integer.parseInt(tokens[1]));
          case "recover" -> awaitWrite(probes, workerId);
          default -> throw new IllegalArgumentException(line);
        }
        IO.println("done");
      }
    }
  }

  private static void awaitWrite(Cache<Integer, Integer> probes, int key) {
    await()
        .forever()
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptionsInstanceOf(CacheException.class)
        .untilAsserted(() -> {
          probes.put(key, key);
          // The other partitions may recover later.
          assertThat(
                  ((Status.Shared) probes.getCacheManager().unwrap(PicketManager.class).status())
                      .writable())
              .isTrue();
        });
  }

  private void startLoopThreads(int threadCount, Function<RandomGenerator, Duration> step) {
    for (int i = 0; i < threadCount; i++) {
      RandomGenerator random = seeds.split();
      Thread.ofPlatform()
          .daemon()
          .start(() -> {
            while (true) {
              runPermits.acquireUninterruptibly();
              Duration delay = step.apply(random);
              runPermits.release();
              LockSupport.parkNanos(random.nextLong(2 * delay.toNanos()));
            }
          });
    }
  }
}
