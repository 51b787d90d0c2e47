package dev.picket.internal.event;

import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.store.ChangeEvent;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Closeables;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Executor;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryEventFilter;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** One registered listener. It receives one key's events in order, and others concurrently. */
final class ListenerRegistration implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(ListenerRegistration.class.getName());

  final CacheEntryListenerConfiguration<?, ?> configuration;
  final Executor asyncExecutor;
  private final Cache<?, ?> source;
  private final StoreSpec spec;
  private final CacheEntryListener<Object, Object> listener;
  private final @Nullable CacheEntryEventFilter<Object, Object> filter;
  private final ConcurrentMap<Key, CompletableFuture<Boolean>> lastDeliveries =
      new ConcurrentHashMap<>();
  private volatile boolean closed;

  @SuppressWarnings("unchecked") // The cache's type parameters are those of the configuration.
  ListenerRegistration(
      CacheEntryListenerConfiguration<?, ?> configuration,
      Cache<?, ?> source,
      StoreSpec spec,
      Executor asyncExecutor) {
    this.asyncExecutor = asyncExecutor;
    this.configuration = configuration;
    this.source = source;
    this.spec = spec;
    listener =
        (CacheEntryListener<Object, Object>) configuration.getCacheEntryListenerFactory().create();
    var filterFactory = configuration.getCacheEntryEventFilterFactory();
    try {
      filter =
          filterFactory == null
              ? null
              : (CacheEntryEventFilter<Object, Object>) filterFactory.create();
    } catch (RuntimeException | Error e) {
      Closeables.closeIfCloseable(listener);
      throw e;
    }
  }

  boolean accepts(EventType type) {
    return switch (type) {
      case CREATED -> listener instanceof CacheEntryCreatedListener;
      case UPDATED -> listener instanceof CacheEntryUpdatedListener;
      case REMOVED -> listener instanceof CacheEntryRemovedListener;
      case EXPIRED -> listener instanceof CacheEntryExpiredListener;
    };
  }

  /** Queues an event. The result fails with whatever the listener throws. */
  CompletableFuture<Boolean> enqueue(ChangeEvent event, Executor executor) {
    var delivered = new CompletableFuture<Boolean>();
    Runnable delivery =
        () -> {
          try {
            if (configuration.isSynchronous()) {
              EventDispatcher.runSynchronousListener(spec, () -> deliver(event));
            } else {
              EventDispatcher.runUnawaited(() -> deliver(event));
            }
            delivered.complete(true);
          } catch (Throwable e) {
            delivered.completeExceptionally(e);
          } finally {
            lastDeliveries.remove(event.key(), delivered);
          }
        };
    CompletableFuture<Boolean> previous = lastDeliveries.put(event.key(), delivered);
    if (previous == null) {
      executor.execute(delivery);
    } else {
      var _ = previous.whenComplete((_, _) -> executor.execute(delivery));
    }
    return delivered;
  }

  private void deliver(ChangeEvent change) {
    if (closed) {
      return;
    }
    Object old = configuration.isOldValueRequired() ? change.oldStoredValue() : null;
    var event =
        new CacheEntryEventImpl(
            source,
            change.type(),
            spec.copyKey(change.key().getUserKey()),
            change.storedValue() == null ? null : ValueConverter.toUserValue(change.storedValue()),
            old == null ? null : ValueConverter.toUserValue(old));
    if (!passesFilter(event)) {
      return;
    }
    List<CacheEntryEvent<?, ?>> events = List.of(event);
    switch (change.type()) {
      case CREATED -> ((CacheEntryCreatedListener<Object, Object>) listener).onCreated(events);
      case UPDATED -> ((CacheEntryUpdatedListener<Object, Object>) listener).onUpdated(events);
      case REMOVED -> ((CacheEntryRemovedListener<Object, Object>) listener).onRemoved(events);
      case EXPIRED -> ((CacheEntryExpiredListener<Object, Object>) listener).onExpired(events);
    }
  }

  private boolean passesFilter(CacheEntryEventImpl event) {
    try {
      return filter == null || filter.evaluate(event);
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, "An event filter of cache '%s' threw".formatted(source.getName()), e);
      return false;
    }
  }

  @Override
  public void close() {
    closed = true;
    Closeables.closeIfCloseable(listener);
    Closeables.closeIfCloseable(filter);
  }
}
