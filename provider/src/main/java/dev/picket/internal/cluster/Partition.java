package dev.picket.internal.cluster;

import dev.picket.internal.config.SharedModeSettings;
import dev.picket.internal.util.Clock;

/** An instance's state in one partition of its namespace. Partitions share nothing in Redis. */
public final class Partition {
  /** What the partitions of an instance have in common. */
  public record Context(
      SharedModeSettings settings,
      NamespaceLayout layout,
      InstanceIdentity identity,
      AckWaitStatistics ackWaits,
      Membership.Listener listener,
      Clock clock) {}

  public final int index;
  public final LeaseState leaseState;
  public final RedisSession session;
  public final OperationRegistry operations;
  public final NearCaches nearCaches;
  public final RevocationSender sender;
  public final FillBlockRegistry fillBlocks;
  public final EventStreamReader eventReader;
  final Membership membership;

  public Partition(Context context, int index, RedisKeys keys, NearCaches nearCaches) {
    this.index = index;
    this.nearCaches = nearCaches;
    String redisName = context.settings.redis().toString();
    int count = context.layout.partitionCount;
    leaseState =
        new LeaseState(
            count == 1 ? redisName : "Partition %d of %d in %s".formatted(index, count, redisName),
            context.clock);
    session =
        new RedisSession(
            index, keys, RedisRows.of(context.settings, count), context.identity.id(), leaseState);
    operations = new OperationRegistry(context.clock);
    sender = new RevocationSender(session, context.ackWaits);
    fillBlocks = new FillBlockRegistry(session, operations, leaseState);
    eventReader = new EventStreamReader(session, leaseState, operations);
    membership = new Membership(context, this);
  }
}
