package dev.picket.instances;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryUpdatedListener;

/** An asynchronous listener that records its events, and that a test can block. */
final class BlockingListener implements CacheEntryUpdatedListener<String, String> {
  final List<CacheEntryEvent<? extends String, ? extends String>> receivedEvents =
      new CopyOnWriteArrayList<>();

  /** The listener blocks until this future completes. */
  volatile CompletableFuture<Boolean> released = CompletableFuture.completedFuture(true);

  MutableCacheEntryListenerConfiguration<String, String> newConfiguration() {
    return new MutableCacheEntryListenerConfiguration<>(() -> this, null, false, false);
  }

  @Override
  public void onUpdated(Iterable<CacheEntryEvent<? extends String, ? extends String>> events) {
    released.join();
    events.forEach(receivedEvents::add);
  }
}
