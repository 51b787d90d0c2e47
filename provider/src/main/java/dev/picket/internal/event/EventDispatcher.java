package dev.picket.internal.event;

import dev.picket.internal.stats.CacheStatistics.Counter;
import dev.picket.internal.store.ChangeEvent;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.BoundedExecutor;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryListenerException;
import javax.cache.event.EventType;
import org.jspecify.annotations.Nullable;

/** Queues one cache's events for its listeners on this instance. */
public final class EventDispatcher implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(EventDispatcher.class.getName());
  private static final ScopedValue<Boolean> UNAWAITED = ScopedValue.newInstance();
  private static final ScopedValue<StoreSpec> AWAITING_CACHE = ScopedValue.newInstance();

  // Above this backlog, local writers await delivery and other instances' events are dropped.
  private static final long MAX_BACKLOG_BYTES = 32L << 20;
  private static final int EVENT_OVERHEAD_BYTES = 512;

  /** The maximum number of concurrent calls to one listener that no writer awaits. */
  private static final int MAX_ASYNC_CALLS = 64;

  private final StoreSpec spec;
  private final Store store;
  private final Executor executor;
  private final AtomicLong backlog = new AtomicLong();
  private final List<ListenerRegistration> registrations = new CopyOnWriteArrayList<>();
  private volatile boolean droppingEvents;

  public EventDispatcher(StoreSpec spec, Store store, Executor executor) {
    this.spec = spec;
    this.store = store;
    this.executor = executor;
  }

  /** Runs {@code task}, whose writes do not await listeners: a listener would await itself. */
  public static void runUnawaited(Runnable task) {
    ScopedValue.where(UNAWAITED, true).run(task);
  }

  /** As {@link #runUnawaited}, for a synchronous listener of the cache of {@code spec}. */
  static void runSynchronousListener(StoreSpec spec, Runnable delivery) {
    ScopedValue.where(UNAWAITED, true).where(AWAITING_CACHE, spec).run(delivery);
  }

  /** Whether this thread runs a listener that a write of this cache is waiting for. */
  public boolean isInSynchronousListener() {
    return AWAITING_CACHE.isBound() && AWAITING_CACHE.get().equals(spec);
  }

  public static boolean isUnawaited() {
    return UNAWAITED.isBound();
  }

  public synchronized void register(
      CacheEntryListenerConfiguration<?, ?> configuration, Cache<?, ?> source) {
    var asyncExecutor = new BoundedExecutor(executor, MAX_ASYNC_CALLS);
    registrations.add(new ListenerRegistration(configuration, source, spec, asyncExecutor));
    if (registrations.size() == 1) {
      setEventConsumer(this::receiveRemoteEvent);
    }
  }

  public synchronized void deregister(CacheEntryListenerConfiguration<?, ?> configuration) {
    var matches = Lists.filter(registrations, r -> r.configuration.equals(configuration));
    registrations.removeAll(matches);
    matches.forEach(ListenerRegistration::close);
    if (registrations.isEmpty()) {
      setEventConsumer(null);
    }
  }

  private void setEventConsumer(@Nullable Consumer<ChangeEvent> consumer) {
    if (store instanceof DistributedStore distributed) {
      distributed.setEventConsumer(consumer);
    }
  }

  public boolean hasListeners() {
    return !registrations.isEmpty();
  }

  public boolean hasExpiryListener() {
    return hasListeners() && registrations.stream().anyMatch(r -> r.accepts(EventType.EXPIRED));
  }

  /** Queues the events of a write on this instance. */
  public PendingDeliveries enqueue(List<ChangeEvent> events) {
    boolean mayWait = !isUnawaited();
    boolean backlogFull = backlog.get() > MAX_BACKLOG_BYTES;
    var pending = new PendingDeliveries(new ArrayList<>(), new ArrayList<>());
    for (ChangeEvent event : events) {
      for (ListenerRegistration registration : registrations) {
        if (!registration.accepts(event.type())) {
          continue;
        }
        boolean awaited = mayWait && registration.configuration.isSynchronous();
        // The number of writers already bounds the awaited calls.
        CompletableFuture<Boolean> delivered =
            enqueue(registration, event, awaited ? executor : registration.asyncExecutor);
        if (awaited) {
          pending.synchronous.add(delivered);
        } else {
          logFailure(delivered);
          if (mayWait && backlogFull) {
            pending.throttled.add(delivered);
          }
        }
      }
    }
    return pending;
  }

  private void receiveRemoteEvent(ChangeEvent event) {
    if (backlog.get() > MAX_BACKLOG_BYTES) {
      spec.statistics().add(Counter.LOST_EVENTS, 1);
      if (!droppingEvents) {
        droppingEvents = true;
        LOG.log(
            Level.WARNING,
            "The listener backlog of cache '%s' exceeds %d MiB; dropping other instances' events"
                .formatted(spec.name(), MAX_BACKLOG_BYTES >> 20));
      }
      return;
    }
    droppingEvents &= backlog.get() > 0;
    runUnawaited(() -> enqueue(List.of(event)));
  }

  private CompletableFuture<Boolean> enqueue(
      ListenerRegistration registration, ChangeEvent event, Executor deliveryExecutor) {
    long bytes = EVENT_OVERHEAD_BYTES + weigh(event.storedValue()) + weigh(event.oldStoredValue());
    backlog.addAndGet(bytes);
    CompletableFuture<Boolean> delivered = registration.enqueue(event, deliveryExecutor);
    var _ = delivered.whenComplete((_, _) -> backlog.addAndGet(-bytes));
    return delivered;
  }

  private long weigh(@Nullable Object storedValue) {
    return storedValue == null ? 0 : spec.weigh(storedValue);
  }

  private void logFailure(CompletableFuture<Boolean> delivered) {
    var _ =
        delivered.exceptionally(e -> {
          LOG.log(Level.WARNING, "A listener of cache '%s' threw".formatted(spec.name()), e);
          return false;
        });
  }

  @Override
  public synchronized void close() {
    registrations.forEach(registration -> deregister(registration.configuration));
  }

  /** The deliveries that a writer awaits after it has released its locks. */
  public record PendingDeliveries(
      List<CompletableFuture<Boolean>> synchronous, List<CompletableFuture<Boolean>> throttled) {
    public static final PendingDeliveries NONE = new PendingDeliveries(List.of(), List.of());

    public void await() {
      if (synchronous.isEmpty() && throttled.isEmpty()) {
        return;
      }
      var deadline = Deadline.after(Deadline.CALL_TIMEOUT);
      synchronous.forEach(deadline::await);
      throttled.forEach(deadline::await);
      for (CompletableFuture<Boolean> delivered : synchronous) {
        if (!delivered.isDone()) {
          throw new CacheEntryListenerException(
              "The change was made, but a synchronous listener took more than %d s"
                  .formatted(Deadline.CALL_TIMEOUT.toSeconds()));
        }
        if (delivered.isCompletedExceptionally()) {
          Throwable cause = delivered.exceptionNow();
          throw cause instanceof CacheEntryListenerException failure
              ? failure
              : new CacheEntryListenerException(cause);
        }
      }
    }
  }

  /** False in a processor, writer or listener, for which a write may itself be waiting. */
  public static boolean canAwaitWrites() {
    return !ReentrancyContext.isNested() && !isUnawaited();
  }
}
