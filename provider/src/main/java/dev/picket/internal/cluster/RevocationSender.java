package dev.picket.internal.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sends revocations to the sharers of keys, and waits for their acknowledgements. */
public final class RevocationSender {
  /** A sharer may have left, or acknowledged in a heartbeat because its message was lost. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private static final Pattern SPACES = Pattern.compile(" +");

  /** See {@code find_pending_acks.lua}. */
  private enum WaitState {
    WAITING,
    LEASE_ELAPSED
  }

  private record Recipient(String instanceId, long revocationNumber) {}

  /** One writer's wait. It is registered before sending, since an ack may precede the reply. */
  private static final class AckWait {
    final Epoch epoch;
    final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private final Map<Long, Long> earlyAcks = new HashMap<>();
    private @Nullable Map<Long, Recipient> pending;
    private String lastInstanceId = "";

    AckWait(Epoch epoch) {
      this.epoch = epoch;
    }

    synchronized void expectAcks(Map<Long, Recipient> recipients) {
      pending = recipients;
      earlyAcks.forEach(this::recordAck);
    }

    synchronized void recordAck(long memberId, long appliedNumber) {
      if (pending == null) {
        earlyAcks.merge(memberId, appliedNumber, Math::max);
      } else if (pending.get(memberId) instanceof Recipient recipient
          && recipient.revocationNumber <= appliedNumber) {
        lastInstanceId = recipient.instanceId;
        pending.remove(memberId);
        if (pending.isEmpty()) {
          done.complete(true);
        }
      }
    }

    synchronized Map<Long, Recipient> getPending() {
      return Map.copyOf(requireNonNull(pending));
    }

    synchronized String getLastInstanceId() {
      return lastInstanceId;
    }
  }

  private final RedisSession session;
  private final AckWaitStatistics statistics;
  private final Set<AckWait> waits = ConcurrentHashMap.newKeySet();

  RevocationSender(RedisSession session, AckWaitStatistics statistics) {
    this.session = session;
    this.statistics = statistics;
  }

  /** Parses a script's list of sharers, and omits this instance. */
  public static Set<Long> parseOtherSharers(Epoch epoch, String memberIds) {
    String trimmed = memberIds.strip();
    if (trimmed.isEmpty() || trimmed.equals(Long.toString(epoch.sharerId))) {
      return Set.of();
    }
    return SPACES
        .splitAsStream(trimmed)
        .map(Long::valueOf)
        .filter(id -> id != epoch.sharerId)
        .collect(toSet());
  }

  /**
   * Returns once each sharer has applied {@code revocation}, or has no lease from before it.
   *
   * @param sharersByTarget the other sharers of one cache's targets
   */
  public void revokeSharers(Fence revocation, Map<Target, Set<Long>> sharersByTarget) {
    Map<Long, StringBuilder> digestsByMember = new HashMap<>();
    sharersByTarget.forEach((target, sharers) ->
        sharers.forEach(id ->
            digestsByMember
                .computeIfAbsent(id, _ -> new StringBuilder())
                .append(target.getDigestPrefix())));
    if (digestsByMember.isEmpty()) {
      return;
    }
    Epoch epoch = revocation.epoch();
    String cache = sharersByTarget.keySet().iterator().next().cache();
    var call = session.createCall(Script.SEND_REVOCATIONS, epoch, cache, revocation.position());
    digestsByMember.forEach((id, digests) ->
        call.addKey(session.keys.getInboxKey(epoch, id)).addArguments(id, digests));
    var wait = new AckWait(epoch);
    waits.add(wait);
    try {
      Map<Long, Recipient> recipients = new HashMap<>();
      for (ReplyReader reply = call.executeExpectingOk(); reply.hasNext(); ) {
        ReplyReader member = reply.readArray();
        recipients.put(member.readLong(), new Recipient(member.readString(), member.readLong()));
      }
      if (!recipients.isEmpty()) {
        List<Recipient> signalled = List.copyOf(recipients.values());
        wait.expectAcks(recipients);
        session.sendSignal(
            epoch, keys -> Lists.map(signalled, member -> keys.getAcksKey(member.instanceId)));
        awaitAcks(wait);
      }
    } finally {
      waits.remove(wait);
    }
  }

  private void awaitAcks(AckWait wait) {
    long start = System.nanoTime();
    var leaseEnd = Deadline.after(LeaseState.LEASE_AND_MARGIN);
    while (!Deadline.after(POLL_INTERVAL).await(wait.done)) {
      WaitState state = leaseEnd.isExpired() ? WaitState.LEASE_ELAPSED : WaitState.WAITING;
      Map<Long, Recipient> pending = wait.getPending();
      var call = session.createCall(Script.FIND_PENDING_ACKS, wait.epoch, state);
      pending.forEach((id, recipient) -> call.addArguments(id, recipient.revocationNumber));
      List<Long> pendingIds = call.executeExpectingOk().readRemainingLongs();
      for (long id : pending.keySet()) {
        if (state == WaitState.LEASE_ELAPSED || !pendingIds.contains(id)) {
          wait.recordAck(id, Long.MAX_VALUE);
        }
      }
    }
    statistics.recordWait(wait.getLastInstanceId(), Duration.ofNanos(System.nanoTime() - start));
  }

  /** Records that a member has applied its revocations up to {@code appliedNumber}. */
  void recordAck(Epoch epoch, long memberId, long appliedNumber) {
    for (AckWait wait : waits) {
      if (wait.epoch.equals(epoch)) {
        wait.recordAck(memberId, appliedNumber);
      }
    }
  }
}
