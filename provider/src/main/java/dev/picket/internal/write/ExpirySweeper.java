package dev.picket.internal.write;

import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.store.ExpiringStore;
import dev.picket.internal.store.Key;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Clock;
import java.util.ArrayList;
import java.util.List;

/** Removes a cache's expired entries from memory. It is confined to one thread. */
public final class ExpirySweeper {
  // The ratio of the time between two scans to the duration of one, which bounds their CPU time.
  private static final int INTERVAL_RATIO = 100;
  private static final int INTERVAL_RATIO_WITH_LISTENER = 10;

  private final ExpiringStore store;
  private final WritePipeline pipeline;
  private final EventDispatcher events;
  private final Clock clock;
  private long lastScanStart = Clock.PAST;
  private long lastScanNanos;

  public ExpirySweeper(
      ExpiringStore store, WritePipeline pipeline, EventDispatcher events, Clock clock) {
    this.store = store;
    this.pipeline = pipeline;
    this.events = events;
    this.clock = clock;
  }

  public void sweepIfDue() {
    boolean hasListener = events.hasExpiryListener();
    long interval = lastScanNanos * (hasListener ? INTERVAL_RATIO_WITH_LISTENER : INTERVAL_RATIO);
    long start = clock.now();
    if (start - lastScanStart < interval) {
      return;
    }
    List<Key> expired = new ArrayList<>();
    store.sweep(key -> hasListener && expired.add(key));
    lastScanStart = start;
    // The removals wait for servers, and do not count towards the interval.
    lastScanNanos = clock.now() - start;
    EventDispatcher.runUnawaited(() -> Batches.of(expired).forEach(pipeline::removeExpired));
  }
}
