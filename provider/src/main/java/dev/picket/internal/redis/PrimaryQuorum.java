package dev.picket.internal.redis;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.util.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Queries the sentinels, or the primaries of a cluster, for the primary of a slot. Only one thread
 * may call {@link #confirmPrimaries}.
 */
public final class PrimaryQuorum implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(1);

  /**
   * One node's reply.
   *
   * @param voterId the same for two addresses of one node
   * @param voterCount the number of voters that the node knows, of which a majority must confirm
   */
  private record Vote(String voterId, int voterCount, Topology topology) {
    boolean confirms(int slot, String primaryAddress) {
      return primaryAddress.equals(String.valueOf(topology.findPrimary(slot)));
    }
  }

  /** A node that is queried on a persistent connection, one query at a time. */
  private final class Voter {
    final HostAndPort address;
    volatile @Nullable AddressedConnection connection;
    volatile boolean retired;
    CompletableFuture<?> query = CompletableFuture.completedFuture(null);

    Voter(HostAndPort address) {
      this.address = address;
    }

    /** Returns null if the node is unreachable, or is a cluster node that serves no slot. */
    @Nullable Vote queryVote(Collection<String> primaryAddresses) {
      try {
        AddressedConnection open = connection;
        if (open == null) {
          open = resolver.connectForLookup(address);
          connection = open;
        }
        Topology topology = resolver.queryTopology(open);
        if (sentinels.isEmpty()) {
          Set<HostAndPort> primaries = topology.getPrimaries();
          if (primaryAddresses.contains(address.toString())) {
            discoveredVoters = primaries;
          }
          return primaries.contains(address)
              ? new Vote(address.toString(), primaries.size(), topology)
              : null;
        }
        PrimaryResolver.SentinelGroup group = resolver.querySentinelGroup(open);
        int sentinelCount = group.peers().size() + 1;
        if (sentinels.size() < sentinelCount && sentinels.contains(address)) {
          discoveredVoters = group.peers();
        }
        // A sentinel that has just started does not know its peers yet.
        return new Vote(group.id(), Math.max(sentinelCount, sentinels.size()), topology);
      } catch (JedisException _) {
        disconnect();
        return null;
      } finally {
        if (retired || closed) {
          disconnect();
        }
      }
    }

    void disconnect() {
      if (connection instanceof AddressedConnection open) {
        open.abort();
      }
      connection = null;
    }

    void retire() {
      retired = true;
      disconnect();
    }
  }

  private final PrimaryResolver resolver;
  private final Executor executor;

  /** The configured sentinels, or none in a cluster. */
  private final Set<HostAndPort> sentinels;

  private final Map<HostAndPort, Voter> voters = new ConcurrentHashMap<>();

  /**
   * The sentinels that the URL omits, or the primaries that one of the namespace's primaries knows.
   */
  private volatile Set<HostAndPort> discoveredVoters = Set.of();

  private volatile boolean closed;

  PrimaryQuorum(PrimaryResolver resolver, Executor executor) {
    this.resolver = resolver;
    this.executor = executor;
    sentinels = resolver.getConfiguredVoters();
  }

  /**
   * Passes to {@code onConfirmed} each slot for which a majority names the address in {@code
   * primariesBySlot}, in queries that start during this call. It does so as soon as the slot has
   * its majority, so that a slot without one delays no other.
   */
  public void confirmPrimaries(Map<Integer, String> primariesBySlot, IntConsumer onConfirmed) {
    BlockingQueue<Optional<Vote>> replies = new LinkedBlockingQueue<>();
    int remainingCount = startQueries(primariesBySlot.values(), replies);
    Map<Integer, String> unconfirmed = new HashMap<>(primariesBySlot);
    Map<String, Vote> votesById = new HashMap<>();
    var deadline = Deadline.after(TIMEOUT);
    try {
      while (!unconfirmed.isEmpty()
          && remainingCount-- > 0
          && replies.poll(deadline.getRemainingNanos(), TimeUnit.NANOSECONDS)
              instanceof Optional<Vote> reply) {
        reply.ifPresent(vote -> votesById.put(vote.voterId, vote));
        for (int slot : List.copyOf(unconfirmed.keySet())) {
          if (hasMajority(votesById.values(), slot, requireNonNull(unconfirmed.get(slot)))) {
            unconfirmed.remove(slot);
            onConfirmed.accept(slot);
          }
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean hasMajority(Collection<Vote> votes, int slot, String primaryAddress) {
    List<Vote> confirming =
        votes.stream().filter(vote -> vote.confirms(slot, primaryAddress)).toList();
    return !confirming.isEmpty()
        && confirming.stream().allMatch(vote -> 2 * confirming.size() > vote.voterCount);
  }

  /** Returns the number of queries, each of which adds one element to {@code replies}. */
  private int startQueries(Collection<String> primaryAddresses, Queue<Optional<Vote>> replies) {
    Set<HostAndPort> addresses = new HashSet<>(discoveredVoters);
    addresses.addAll(
        sentinels.isEmpty()
            ? primaryAddresses.stream().map(HostAndPort::from).toList()
            : sentinels);
    for (Voter voter : List.copyOf(voters.values())) {
      if (!addresses.contains(voter.address)) {
        voters.remove(voter.address, voter);
        voter.retire();
      }
    }
    int queryCount = 0;
    for (HostAndPort address : addresses) {
      Voter voter = voters.computeIfAbsent(address, Voter::new);
      // The reply to an earlier query may predate this call, so a busy voter abstains.
      if (voter.query.isDone()) {
        voter.query =
            CompletableFuture.runAsync(
                () -> replies.add(Optional.ofNullable(voter.queryVote(primaryAddresses))),
                executor);
        queryCount++;
      }
    }
    return queryCount;
  }

  @Override
  public void close() {
    closed = true;
    voters.values().forEach(Voter::retire);
  }
}
