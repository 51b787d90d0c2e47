package dev.picket.internal.cluster;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.redis.StreamEntry;
import dev.picket.internal.util.Deadline;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Dispatches other instances' events in one partition, which an {@link EventPollTask} reads. */
public final class EventStreamReader {
  private static final System.Logger LOG = System.getLogger(EventStreamReader.class.getName());

  private static final Duration CATCH_UP_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration MAX_BACKOFF = Duration.ofMillis(2);

  /** Receives one cache's events, in order, on the reader's thread. */
  public interface EventReceiver {
    void onEvent(byte[] event);

    /** At most {@code eventCount} events were missed: the stream is shared by all caches. */
    void onEventsMissed(long eventCount);
  }

  /** The last event that has been dispatched. */
  private record StreamPosition(Epoch epoch, StreamEntry.Id id) {}

  private final RedisSession session;
  private final LeaseState leaseState;
  private final OperationRegistry operations;

  private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
  private volatile @Nullable StreamPosition position;

  EventStreamReader(RedisSession session, LeaseState leaseState, OperationRegistry operations) {
    this.session = session;
    this.leaseState = leaseState;
    this.operations = operations;
  }

  /** Subscribes to the events of {@code cache} from now, or from the end of an outage. */
  public Subscription subscribe(String cache, EventReceiver receiver) {
    var registration =
        new OwnerRegistration(
            session, operations, List.of("w:" + cache), ChronoUnit.FOREVER.getDuration());
    Epoch epoch = leaseState.getCurrentEpoch();
    if (epoch != null) {
      try {
        registration.register(epoch);
      } catch (CacheUnavailableException _) {
        // Every heartbeat's maintenance registers it again.
      }
    }
    var subscription =
        new Subscription(
            cache,
            receiver,
            registration,
            epoch == null ? null : new StreamPosition(epoch, epoch.lastEventId));
    synchronized (this) {
      if (subscriptions.isEmpty()) {
        position = subscription.start;
      }
      subscriptions.add(subscription);
    }
    if (session.shard instanceof Shard shard) {
      shard.pollEvents();
    }
    return subscription;
  }

  /** Whether any instance has a listener on a cache. */
  public boolean hasListeners(String cache) {
    Epoch epoch = leaseState.awaitWritableEpoch();
    return session
        .createCall(Script.HAS_LISTENERS, epoch, cache)
        .executeExpectingOk()
        .readBoolean();
  }

  /** Waits up to {@code CATCH_UP_TIMEOUT} for the dispatch of event {@code eventNumber}. */
  public void awaitEvents(Epoch epoch, long eventNumber) {
    var deadline = Deadline.after(CATCH_UP_TIMEOUT);
    while (position instanceof StreamPosition current
        && (!current.epoch.getId().equals(epoch.getId()) || current.id.minor() < eventNumber)
        && deadline.backOff(MAX_BACKOFF)) {}
  }

  /** Reports an unknown number of events that were not published for this instance. */
  void reportLostMembership() {
    if (!subscriptions.isEmpty()) {
      LOG.log(
          Level.WARNING,
          "Instance %s is missing from the membership table (Redis was reset, or it sent no heartbeat for 10 s); listeners may have missed events"
              .formatted(session.instanceId));
      subscriptions.forEach(subscription -> subscription.receiver.onEventsMissed(1));
    }
  }

  void forEachSubscription(BiConsumer<Long, String> action) {
    subscriptions.forEach(
        subscription -> action.accept(subscription.registration.operationId, subscription.cache));
  }

  boolean hasSubscriptions() {
    return !subscriptions.isEmpty();
  }

  /** Returns the next read of the stream, or null in an outage or with no subscription. */
  @Nullable Read beginRead() {
    while (leaseState.getCurrentEpoch() instanceof Epoch epoch && hasSubscriptions()) {
      StreamPosition from = position;
      if (from == null) {
        tryAdvancePosition(null, new StreamPosition(epoch, epoch.lastEventId));
      } else if (!from.epoch.getId().equals(epoch.getId())) {
        tryAdvancePosition(from, new StreamPosition(epoch, new StreamEntry.Id(0, 0)));
      } else {
        return new Read(epoch, from);
      }
    }
    return null;
  }

  /** One read of the events that follow {@code start}. */
  final class Read {
    final Epoch epoch;
    final String stream = session.keys.events;
    private final StreamPosition start;
    private final StreamEntry.Id lastPublishedId;

    private Read(Epoch epoch, StreamPosition start) {
      this.epoch = epoch;
      this.start = start;
      lastPublishedId = epoch.lastEventId;
    }

    StreamEntry.Id getStartId() {
      return start.id;
    }

    /** Whether a heartbeat has shown that there are events to read. */
    boolean isBehind() {
      return lastPublishedId.minor() > start.id.minor();
    }

    /** Dispatches what was read. Returns false if it is from another server than the epoch's. */
    boolean dispatchEntries(List<StreamEntry> entries) {
      if (entries.isEmpty() && isBehind()) {
        // The stream has expired or been evicted.
        reportMissedEvents(lastPublishedId.minor() - start.id.minor());
        tryAdvancePosition(start, new StreamPosition(epoch, lastPublishedId));
      }
      StreamPosition from = start;
      for (StreamEntry entry : entries) {
        if (!epoch.owns(entry) || entry.id().minor() <= from.id.minor()) {
          return false;
        }
        reportMissedEvents(entry.id().minor() - from.id.minor() - 1);
        if (!entry.getString(2).equals(session.instanceId)) {
          subscriptions.forEach(subscription -> subscription.dispatchEvent(epoch, entry));
        }
        var next = new StreamPosition(epoch, entry.id());
        if (!tryAdvancePosition(from, next)) {
          break;
        }
        from = next;
      }
      return true;
    }
  }

  private synchronized boolean tryAdvancePosition(
      @Nullable StreamPosition from, StreamPosition to) {
    boolean unchanged = from == null ? position == null : from.equals(position);
    if (unchanged) {
      position = to;
    }
    return unchanged;
  }

  private void reportMissedEvents(long eventCount) {
    if (eventCount > 0) {
      LOG.log(
          Level.WARNING,
          "This instance missed %d events: they left the stream before it read them"
              .formatted(eventCount));
      subscriptions.forEach(subscription -> subscription.receiver.onEventsMissed(eventCount));
    }
  }

  public final class Subscription implements AutoCloseable {
    private final String cache;
    private final EventReceiver receiver;
    private final OwnerRegistration registration;
    private final @Nullable StreamPosition start;

    private Subscription(
        String cache,
        EventReceiver receiver,
        OwnerRegistration registration,
        @Nullable StreamPosition start) {
      this.cache = cache;
      this.receiver = receiver;
      this.registration = registration;
      this.start = start;
    }

    private void dispatchEvent(Epoch epoch, StreamEntry entry) {
      boolean precedesSubscription =
          start != null && start.epoch.equals(epoch) && entry.id().minor() <= start.id.minor();
      if (!precedesSubscription && entry.getString(1).equals(cache)) {
        receiver.onEvent(entry.getBytes(3));
      }
    }

    @Override
    public void close() {
      subscriptions.remove(this);
      registration.close();
    }
  }
}
