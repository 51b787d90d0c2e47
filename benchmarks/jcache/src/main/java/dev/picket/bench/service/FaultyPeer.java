package dev.picket.bench.service;

import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.testkit.FaultProxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * An instance that holds only its own key, and suffers a fault from its creation until it is
 * closed. Proxies inject the fault, so that no JVM start-up takes CPU from the measured threads.
 */
final class FaultyPeer implements Resource {
  /** The interval between the starts of two pauses, or between two crashes. */
  static final Duration PERIOD = Duration.ofSeconds(2);

  /** Delays the later faults, so that a sample of whole periods ends before another begins. */
  private static final long GRACE_NANOS = Duration.ofMillis(50).toNanos();

  enum Fault {
    /** A round trip to Redis takes 100 ms. */
    SLOW,
    /** No traffic passes for 300 to 900 ms, and the connections stay open. */
    PAUSED,
    /** The connections are reset, and a new instance starts half a period later. */
    CRASHING
  }

  private final Deployment deployment;
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final CompletableFuture<?> faultThread;

  // Only faultThread uses these while it runs.
  private ServerProxies proxies;
  private Deployment.Instances instance;

  FaultyPeer(Deployment deployment, Fault fault) {
    this.deployment = deployment;
    proxies = new ServerProxies(deployment);
    instance = proxies.deployment.startInstances(1);
    faultThread = CompletableFuture.runAsync(() -> repeatFault(fault), Thread.ofPlatform()::start);
  }

  private void repeatFault(Fault fault) {
    long deadlineNanos = System.nanoTime();
    do {
      switch (fault) {
        case SLOW -> proxies.setRoundTripTime(WorkerEnvironment.REDIS, Duration.ofMillis(100));
        case PAUSED -> pauseTraffic();
        case CRASHING -> crashAndRestart();
      }
      deadlineNanos += PERIOD.toNanos();
    } while (!awaitClose(deadlineNanos + GRACE_NANOS - System.nanoTime()));
  }

  private void pauseTraffic() {
    proxies.forEach(FaultProxy::blackhole);
    CallLoop.sleep(Duration.ofMillis(ThreadLocalRandom.current().nextLong(300, 901)));
    proxies.forEach(FaultProxy::heal);
  }

  private void crashAndRestart() {
    proxies.close();
    // With its proxies closed, the instance cannot leave the namespace. This only frees its
    // threads.
    Thread.ofPlatform().daemon().start(instance::close);
    CallLoop.sleep(PERIOD.dividedBy(2));
    proxies = new ServerProxies(deployment);
    instance = proxies.deployment.startInstances(1);
  }

  private boolean awaitClose(long timeoutNanos) {
    return closed.copy().completeOnTimeout(false, timeoutNanos, TimeUnit.NANOSECONDS).join();
  }

  @Override
  public void close() {
    closed.complete(true);
    faultThread.join();
    proxies.forEach(FaultProxy::heal);
    instance.close();
    proxies.close();
  }
}
