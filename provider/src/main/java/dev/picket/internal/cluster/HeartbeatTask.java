package dev.picket.internal.cluster;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.redis.RedisConnection;
import dev.picket.internal.redis.RedisConnection.StreamAppend;
import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.StreamEntry;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.PeriodicTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Sends the heartbeats of one shard's partitions, and reads their {@link Inbox}es between them, on
 * one thread and one connection.
 */
final class HeartbeatTask implements PeriodicTask.Iteration {
  static final Duration PERIOD = Duration.ofMillis(250);

  private final Shard shard;
  private final RedisConnection connection;
  private final Clock clock;
  private final List<Membership> memberships = new ArrayList<>();
  private List<Partition> claimedPartitions = List.of();
  private long nextHeartbeatAt = Clock.PAST;
  private volatile boolean stopped;

  HeartbeatTask(Shard shard, RedisConnection connection, Clock clock) {
    this.shard = shard;
    this.connection = connection;
    this.clock = clock;
  }

  /** Sends the first heartbeat of a namespace's first partition, and throws if that fails. */
  void join(Partition first) {
    long sentAt = clock.now();
    ScriptResult result = executeOrThrow(requireNonNull(first.membership.createHeartbeat(sentAt)));
    first.membership.applyResult(result, connection.getLastAddress(), sentAt);
    executeOrThrow(first.session.createCall(Script.CHECK_PERMISSIONS, null));
  }

  private ScriptResult executeOrThrow(ScriptCall call) {
    ScriptResult result = ScriptChannel.executeOn(connection, List.of(call)).getFirst();
    if (result instanceof ScriptResult.Rejected(var cause)) {
      throw cause;
    }
    return result;
  }

  @Override
  public Duration run() {
    claimMemberships();
    try {
      return runIteration();
    } catch (RedisException e) {
      memberships.forEach(Membership::requestHeartbeat);
      if (stopped || e.isRedirection()) {
        return Duration.ZERO;
      }
      if (e.isTransient() && memberships.stream().anyMatch(member -> member.getInbox() != null)) {
        memberships.forEach(Membership::recordFailure);
        return Duration.ZERO;
      }
      memberships.forEach(membership -> membership.markDown(e));
      shard.abortConnections();
      return PERIOD;
    }
  }

  /**
   * Releases the partitions that have left {@code shard}, and acquires those that have no owner.
   */
  private void claimMemberships() {
    List<Partition> current = shard.getPartitions();
    if (current.equals(claimedPartitions)) {
      return;
    }
    releaseMemberships();
    claimedPartitions =
        Lists.filter(current, partition -> partition.membership.owner.compareAndSet(null, this));
    for (Partition partition : claimedPartitions) {
      memberships.add(partition.membership);
    }
  }

  /** Called on this task's thread, or after that has ended. */
  void releaseMemberships() {
    memberships.forEach(membership -> membership.owner.set(null));
    memberships.clear();
  }

  private Duration runIteration() {
    var delay = Duration.ofNanos(nextHeartbeatAt - clock.now());
    if (!delay.isPositive()) {
      nextHeartbeatAt = clock.now() + PERIOD.toNanos();
      sendHeartbeats(memberships);
      return Duration.ZERO;
    }
    List<Membership> urgent = Lists.filter(memberships, Membership::isHeartbeatUrgent);
    if (!urgent.isEmpty()) {
      sendHeartbeats(urgent);
      return Duration.ZERO;
    }
    List<Membership> available = Lists.filter(memberships, member -> member.getInbox() != null);
    if (available.isEmpty()) {
      return delay;
    }
    pollInboxes(available, delay);
    return Duration.ZERO;
  }

  private void sendHeartbeats(List<Membership> due) {
    connection.refreshServerId();
    long sentAt = clock.now();
    List<Membership> senders = new ArrayList<>(due.size());
    List<ScriptCall> calls = new ArrayList<>(due.size());
    for (Membership membership : due) {
      if (membership.createHeartbeat(sentAt) instanceof ScriptCall call) {
        senders.add(membership);
        calls.add(call);
      }
    }
    if (calls.isEmpty()) {
      return;
    }
    List<ScriptResult> results = ScriptChannel.executeOn(connection, calls);
    for (int i = 0; i < senders.size(); i++) {
      senders.get(i).applyResult(results.get(i), connection.getLastAddress(), sentAt);
    }
    if (claimedPartitions.stream().noneMatch(partition -> partition.session.isRedisUp())) {
      // The sentinels may name another primary.
      shard.abortConnections();
    }
  }

  /**
   * Sends the pending acknowledgements, and waits for messages. It blocks on the streams of the
   * first partition, the {@linkplain Shard#findAnchor anchor}, and reads the others when signalled.
   */
  private void pollInboxes(List<Membership> available, Duration timeout) {
    List<Inbox> inboxes = Lists.map(available, member -> requireNonNull(member.getInbox()));
    Inbox anchor = inboxes.getFirst();
    List<StreamAppend> acks = new ArrayList<>();
    List<Map<String, StreamEntry.Id>> reads = new ArrayList<>(1);
    for (Inbox inbox : inboxes) {
      inbox.drainAcks(anchor, acks);
      boolean signalled = inbox.pollSignal();
      if (inbox.equals(anchor)) {
        reads.add(Map.of(inbox.key, inbox.getLastAppliedId(), inbox.acksKey, inbox.lastAckId));
      } else if (signalled) {
        reads.add(Map.of(inbox.key, inbox.getLastAppliedId()));
      }
    }
    Map<String, List<StreamEntry>> entries =
        connection.appendAndRead(anchor.epoch, acks, reads, timeout);
    for (StreamEntry ack : entries.getOrDefault(anchor.acksKey, List.of())) {
      anchor.lastAckId = ack.id();
      inboxes.forEach(inbox -> inbox.receiveAck(ack));
    }
    for (int i = 0; i < inboxes.size(); i++) {
      if (!inboxes.get(i).applyRevocations(entries.getOrDefault(inboxes.get(i).key, List.of()))) {
        available.get(i).requestHeartbeat();
      }
    }
  }

  /** Fails the current iteration. */
  void stop() {
    stopped = true;
    connection.close();
  }
}
