package dev.picket.internal.cluster;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.config.SharedModeSettings;
import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.redis.StreamEntry;
import dev.picket.internal.util.Clock;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * An instance's membership in one partition: it creates the heartbeats, and applies their replies.
 * One {@link HeartbeatTask} at a time uses it.
 */
public final class Membership {
  /**
   * A partition's heartbeats maintain the state at least this often. Only those count for the
   * member timeout, so this and a lease must be shorter than that.
   */
  private static final Duration MAX_MAINTENANCE_INTERVAL = Duration.ofSeconds(2);

  /** The maintenance interval grows by one heartbeat for each such number of members. */
  private static final int MEMBERS_PER_SKIP = 8;

  /** The reactions to heartbeat replies. They run on a heartbeat thread, and must not block. */
  public interface Listener {
    void onAbandonedLock(int partitionIndex, Target target);

    /** Redis is reachable again, or has a new epoch. */
    void onReconnected();
  }

  /** What {@link #leave} does with the partition's state in Redis. */
  public enum LeaveMode {
    KEEP,
    ERASE
  }

  /** See {@code heartbeat.lua}. */
  private enum LeaseRequest {
    RENEW,
    SKIP,
    LEASES_OFF
  }

  /** The task that uses this membership. */
  final AtomicReference<@Nullable HeartbeatTask> owner = new AtomicReference<>();

  private final Partition.Context context;
  private final Partition partition;
  private final RedisSession session;
  private final LeaseState leaseState;
  private final Clock clock;
  private final MembershipMonitor monitor;

  private volatile @Nullable Inbox inbox;
  private volatile boolean lastFailed = true;
  private boolean urgent = true;
  private long heartbeatSequence;
  private long epochBeganAtMillis;
  private long maintainAlwaysUntil = Clock.PAST;
  private long nextMaintenanceAt = Clock.PAST;
  private long redirectedSince = Clock.NEVER;
  private String stateCursor = "0";
  private String fillBlockCursor = "0";
  private boolean fillBlocksLost;

  Membership(Partition.Context context, Partition partition) {
    this.context = context;
    this.partition = partition;
    session = partition.session;
    leaseState = partition.leaseState;
    clock = context.clock();
    monitor = new MembershipMonitor(clock);
  }

  /** Returns the inbox, or null unless the last heartbeat has succeeded. */
  @Nullable Inbox getInbox() {
    return lastFailed ? null : inbox;
  }

  /** Whether the next heartbeat should not wait for its period. */
  boolean isHeartbeatUrgent() {
    return urgent;
  }

  void requestHeartbeat() {
    urgent = true;
  }

  /** Returns null if the partition must not be used yet. Its lease counts from {@code sentAt}. */
  @Nullable ScriptCall createHeartbeat(long sentAt) {
    urgent = false;
    NamespaceLayout layout = context.layout();
    if (partition.index > 0 && layout.findFailure(sentAt) instanceof Exception cause) {
      markDown(cause);
      return null;
    }
    Inbox current = inbox;
    SharedModeSettings settings = context.settings();
    // An instance whose replies are lost must not request leases: it would delay every write.
    LeaseRequest request = lastFailed ? LeaseRequest.SKIP : LeaseRequest.RENEW;
    var call = session.createCall(Script.HEARTBEAT, current == null ? null : current.epoch);
    call.addArguments(++heartbeatSequence, settings.leases() ? request : LeaseRequest.LEASES_OFF);
    call.addArguments(current == null ? 0 : current.getAppliedNumber());
    call.addArguments(current == null ? 0 : current.getAppliedChecksum());
    call.addArguments(leaseState.getMinLeasedGeneration(), partition.nearCaches.getEntryCount());
    call.addArguments(UUID.randomUUID(), context.identity().name(), epochBeganAtMillis);
    call.addArguments(
        layout.mode, layout.partitionCount, partition.index, layout.getId(), layout.countOrigin);
    if (isMaintenanceDue(sentAt)) {
      int directorySize = Math.ceilDiv(settings.directorySize(), layout.partitionCount);
      OperationRegistry.Snapshot snapshot = partition.operations.takeSnapshot();
      call.addArguments(session.pollOutOfMemory() ? 0 : directorySize);
      call.addArguments(snapshot.lastId(), snapshot.runningIds(), monitor.getTimedOutMembers());
      call.addArguments(stateCursor, fillBlockCursor);
      partition.eventReader.forEachSubscription(call::addArguments);
    }
    return addMemberKeys(call);
  }

  /**
   * Maintenance is most of a heartbeat's cost, and has the size of the membership table. So its
   * interval grows with the numbers of partitions and members. It is urgent only after a call that
   * may have left a lock or a queue entry behind.
   */
  private boolean isMaintenanceDue(long sentAt) {
    if (session.pollUnsuccessfulCall() || lastFailed || !stateCursor.equals("0")) {
      // The call's operation may not have ended yet.
      maintainAlwaysUntil = sentAt + LeaseState.LEASE.toNanos();
    }
    if (sentAt >= maintainAlwaysUntil && sentAt < nextMaintenanceAt) {
      return false;
    }
    int skipCount =
        Math.max(context.layout().partitionCount - 1, monitor.getMemberCount() / MEMBERS_PER_SKIP);
    long intervalNanos = HeartbeatTask.PERIOD.toNanos() * skipCount;
    nextMaintenanceAt = sentAt + Math.min(intervalNanos, MAX_MAINTENANCE_INTERVAL.toNanos());
    return true;
  }

  private ScriptCall addMemberKeys(ScriptCall call) {
    call.addKey(session.keys.events).addKey(session.keys.getAcksKey(session.instanceId));
    call.addKey(inbox instanceof Inbox current ? current.key : session.keys.getInboxKey(null, 0));
    return call.addKey(session.keys.mode).addKey(session.keys.layout);
  }

  /** Applies the result of a heartbeat that was sent to {@code address} at {@code sentAt}. */
  void applyResult(ScriptResult result, String address, long sentAt) {
    switch (result) {
      case ScriptResult.Success(var status, var reply) when status == ScriptResult.Status.OK ->
          applyReply(reply, address, sentAt);
      case ScriptResult.Success _ -> urgent = true;
      case ScriptResult.Rejected(var cause)
          when cause.isRedirection() && leaseState.health.isUp() ->
          handleRedirection(cause);
      case ScriptResult.Rejected(var cause) -> markDown(cause);
    }
  }

  /** While the slot moves, calls wait for the next epoch. A move that stalls is an outage. */
  private void handleRedirection(RedisException cause) {
    recordFailure();
    leaseState.setEpoch(null);
    redirectedSince = Math.min(redirectedSince, clock.now());
    if (clock.now() - redirectedSince >= LeaseState.ACTIVATION_TIMEOUT.toNanos()) {
      markDown(cause);
    }
  }

  void recordFailure() {
    lastFailed = true;
    // The other members may have been unable to reach Redis too.
    monitor.reset();
  }

  void markDown(Exception cause) {
    recordFailure();
    leaseState.setHeartbeatDeadline(Clock.PAST);
    leaseState.health.markDown(cause);
    if (partition.index == 0) {
      context.layout().recordFailure(cause);
    }
  }

  private void applyReply(ReplyReader reply, String address, long sentAt) {
    Inbox previous = inbox;
    Inbox current = updateInbox(reply.readString(), reply.readLong());
    Epoch epoch = current.epoch;
    boolean epochChanged =
        previous == null || !previous.epoch.equals(epoch) || redirectedSince != Clock.NEVER;
    redirectedSince = Clock.NEVER;
    String layoutId = reply.readString();
    if (partition.index == 0) {
      context.layout().recordConfirmation(layoutId, sentAt);
    }
    epochBeganAtMillis = reply.readLong();
    epoch.primaryAddress = address;
    epoch.tokenClock.addSample(reply.readLong());
    epoch.advanceTo(reply.readLong());
    epoch.term = Math.max(epoch.term, reply.readLong());
    epoch.advanceLastEventId(new StreamEntry.Id(reply.readLong(), reply.readLong()));
    epoch.hasInvalidRows = reply.readBoolean();
    leaseState.setGeneration((int) reply.readLong());
    boolean leaseGranted = reply.readBoolean();
    long sentNumber = reply.readLong();
    long sentChecksum = reply.readLong();
    List<StreamEntry> revocations = reply.readStreamEntries();
    if (leaseGranted) {
      // The senders of missing revocations are unknown, so the next heartbeat acknowledges them.
      urgent = !current.catchUp(revocations, sentNumber, sentChecksum);
      // Last, since the lease covers the near caches only as of this heartbeat.
      leaseState.setHeartbeatDeadline(sentAt + LeaseState.LEASE.toNanos());
    } else {
      urgent = context.settings().leases();
    }
    if (reply.hasNext()) {
      applyMaintenance(reply, sentAt);
    }
    leaseState.health.markUp();
    // Before setEpoch(), so that the fill blocks exist when this instance first records the epoch.
    if (fillBlocksLost) {
      fillBlocksLost = !partition.fillBlocks.tryRestore(epoch);
    }
    if (epochChanged) {
      leaseState.setEpoch(epoch);
    }
    if (epochChanged || lastFailed) {
      context.listener().onReconnected();
    }
    lastFailed = false;
  }

  private void applyMaintenance(ReplyReader reply, long sentAt) {
    monitor.updateMembers(reply.readArray(), sentAt);
    for (ReplyReader abandonedIds = reply.readArray(); abandonedIds.hasNext(); ) {
      context.listener().onAbandonedLock(partition.index, Target.parse(abandonedIds.readString()));
    }
    stateCursor = reply.readString();
    fillBlockCursor = reply.readString();
  }

  /**
   * Returns the inbox. A new epoch or member ID has no registrations, and empties the near caches.
   */
  private Inbox updateInbox(String epochId, long memberId) {
    Inbox previous = inbox;
    Epoch epoch;
    if (previous == null || !previous.epoch.getId().equals(epochId)) {
      leaseState.setEpoch(null);
      epoch = new Epoch(epochId, clock);
      monitor.reset();
    } else if (previous.memberId != memberId) {
      leaseState.setHeartbeatDeadline(Clock.PAST);
      epoch = previous.epoch;
    } else {
      return previous;
    }
    epoch.sharerId = context.settings().leases() ? memberId : 0;
    // Last, so that a fetch with the previous epoch or sharerId loses its placeholder.
    partition.nearCaches.invalidateAll();
    if (previous != null) {
      partition.eventReader.reportLostMembership();
    }
    fillBlocksLost = true;
    // The next heartbeat registers the listeners again.
    nextMaintenanceAt = Clock.PAST;
    var next = new Inbox(epoch, memberId, session, partition.nearCaches, partition.sender);
    inbox = next;
    return next;
  }

  /** Ends the membership in {@code lastEpoch}, so that no writer waits for this instance. */
  void leave(Epoch lastEpoch, LeaveMode mode) {
    try {
      addMemberKeys(session.createCall(Script.LEAVE, lastEpoch, mode)).execute();
    } catch (CacheUnavailableException _) {
      // The first writer that waits for this instance finds that its lease has expired.
    }
  }
}
