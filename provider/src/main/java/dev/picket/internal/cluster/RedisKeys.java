package dev.picket.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.internal.redis.RedisTransport;
import dev.picket.internal.util.Lists;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One partition's keys in Redis. They have one hash tag, and therefore one slot. */
public final class RedisKeys {
  public final String state;
  public final String events;

  /** Held by the instance that is deleting invalid rows. */
  public final String reclaimer;

  /** The start of each row's key, which its target ID follows. */
  public final String rowPrefix;

  /** Tells the readers of events on a shard that another of its partitions has new ones. */
  final String eventSignals;

  /**
   * In the first partition, these name the namespace's mode and partition count to all releases.
   */
  public final String mode;

  final String layout;

  /** The keys that {@code common.lua} expects in every call. */
  public final List<String> commonKeys;

  public final int slot;

  private final String prefix;

  private RedisKeys(String hashTag, int partitionCount) {
    String base = "picket:{" + hashTag + "}:";
    String versioned = base + Epoch.PROTOCOL_VERSION + ":";
    // Instances with different counts share no state. Rows name their epoch, so they need no count,
    // and those of an earlier count are reclaimed like those of any earlier epoch.
    prefix = partitionCount == 1 ? versioned : versioned + partitionCount + ":";
    rowPrefix = versioned + "row:";
    mode = base + "mode";
    layout = base + "partitions";
    reclaimer = prefix + "reclaimer";
    state = prefix + "state";
    events = prefix + "events";
    eventSignals = prefix + "event-signals";
    commonKeys =
        Lists.map(
            List.of("state", "changes", "sharers:0", "sharers:1", "sharers:2"), prefix::concat);
    slot = RedisTransport.getSlot(hashTag);
  }

  /**
   * Returns the keys of each partition. Their slots are evenly spaced, and the hash tag of an index
   * is the same for every {@code partitionCount}, which must be a power of two.
   */
  public static Partitioned<RedisKeys> create(String namespace, int partitionCount) {
    // URL-encoded, so that a brace in namespace cannot end the hash tag or alias another's keys.
    String[] hashTags = new String[partitionCount];
    hashTags[0] = URLEncoder.encode(namespace, UTF_8);
    int firstSlot = RedisTransport.getSlot(hashTags[0]);
    int slotBits = Integer.numberOfTrailingZeros(RedisTransport.SLOT_COUNT);
    for (int suffix = 0, foundCount = 1; foundCount < partitionCount; suffix++) {
      String hashTag = hashTags[0] + "/" + suffix;
      int distance =
          Math.floorMod(RedisTransport.getSlot(hashTag) - firstSlot, RedisTransport.SLOT_COUNT);
      // Bit reversal puts index 1 at half of the slot range, 2 and 3 at the quarters, and so on.
      int index = Integer.reverse(distance) >>> (Integer.SIZE - slotBits);
      if (index < partitionCount && hashTags[index] == null) {
        hashTags[index] = hashTag;
        foundCount++;
      }
    }
    return Partitioned.create(
        partitionCount, index -> new RedisKeys(hashTags[index], partitionCount));
  }

  String getFenceKey(Target target) {
    return prefix + "fence:" + target.getId();
  }

  public String getRowKey(Target target) {
    return rowPrefix + target.getId();
  }

  public String getLoadLockKey(Target target) {
    return prefix + "load:" + target.getId();
  }

  public String getIdempotencyKey(String instanceId, long operationId) {
    return prefix + "done:" + instanceId + ":" + operationId;
  }

  /** Includes the epoch, since member IDs and revocation numbers restart in each. */
  String getInboxKey(@Nullable Epoch epoch, long memberId) {
    return prefix + "inbox:" + memberId + ":" + (epoch == null ? "" : epoch.getId());
  }

  String getAcksKey(String instanceId) {
    return prefix + "acks:" + instanceId;
  }
}
