package dev.picket.internal.cluster;

import dev.picket.internal.config.RedisTopology;
import dev.picket.internal.config.SharedModeSettings;
import dev.picket.internal.redis.RedisConnection;
import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.RedisTransport;
import dev.picket.internal.util.Clock;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A namespace's mode and partition count. Redis has them in the first partition, whose heartbeats
 * check them, so the other partitions are used only while such a heartbeat has recently succeeded.
 */
public final class NamespaceLayout {
  private static final int DEFAULT_CLUSTER_PARTITION_COUNT = 16;
  private static final Pattern STORED_COUNT =
      Pattern.compile("redis v\\d+, (\\d{1,3}) partitions?:\\d+");

  /** With Redis alone, another layout can take over after 60 s. See {@code layout.lua}. */
  private static final Duration CONFIRMATION_TIMEOUT = Duration.ofSeconds(55);

  /** An assumed count is the default, where that of an existing namespace could not be read. */
  enum CountOrigin {
    KNOWN,
    ASSUMED
  }

  public final int partitionCount;
  final CountOrigin countOrigin;

  /** The value of the key {@code mode}. With Scylla, the election keeps protocol versions apart. */
  final String mode;

  /** Increases whenever the mode or the count changes. 0 until the first partition has replied. */
  private volatile String id = "0";

  private final boolean usesScylla;
  private volatile long confirmedAt = Clock.PAST;
  private volatile @Nullable Exception failure =
      new IllegalStateException("The first partition has not been reached");

  public NamespaceLayout(SharedModeSettings settings, RedisTransport transport) {
    OptionalInt count =
        settings.partitionCount().isPresent()
            ? settings.partitionCount()
            : findDefaultCount(settings, transport);
    partitionCount = count.orElse(DEFAULT_CLUSTER_PARTITION_COUNT);
    countOrigin = count.isPresent() ? CountOrigin.KNOWN : CountOrigin.ASSUMED;
    usesScylla = settings.scylla() != null;
    mode =
        usesScylla
            ? "scylla"
            : "redis %s, %s"
                .formatted(
                    Epoch.PROTOCOL_VERSION,
                    partitionCount == 1 ? "1 partition" : partitionCount + " partitions");
  }

  /** With Redis alone, an existing namespace keeps its count, since another would lose its rows. */
  private static OptionalInt findDefaultCount(
      SharedModeSettings settings, RedisTransport transport) {
    if (settings.redis().topology() != RedisTopology.CLUSTER) {
      return OptionalInt.of(1);
    }
    if (settings.scylla() != null) {
      return OptionalInt.of(DEFAULT_CLUSTER_PARTITION_COUNT);
    }
    RedisKeys keys = RedisKeys.create(settings.namespace(), 1).get(0);
    try {
      if (transport.findPrimaries().apply(keys.slot) instanceof String address) {
        try (RedisConnection connection = transport.createConnection(address)) {
          Matcher stored = STORED_COUNT.matcher(String.valueOf(connection.readString(keys.mode)));
          int count = stored.matches() ? Integer.parseInt(stored.group(1)) : 0;
          return OptionalInt.of(
              Integer.bitCount(count) == 1 ? count : DEFAULT_CLUSTER_PARTITION_COUNT);
        }
      }
    } catch (RedisException _) {
      // The first heartbeat reports the cause.
    }
    return OptionalInt.empty();
  }

  String getId() {
    return id;
  }

  /** Returns why the partitions after the first must not be used, or null. */
  @Nullable Exception findFailure(long now) {
    // With Scylla, the election keeps layouts apart.
    if (failure == null && !usesScylla && now - confirmedAt >= CONFIRMATION_TIMEOUT.toNanos()) {
      return new IllegalStateException(
          "The first partition, which has the namespace's mode, has not been reached for %d s"
              .formatted(CONFIRMATION_TIMEOUT.toSeconds()));
    }
    return failure;
  }

  void recordConfirmation(String storedId, long sentAt) {
    id = storedId;
    confirmedAt = sentAt;
    failure = null;
  }

  /** An outage of the first partition does not undo an earlier confirmation. */
  void recordFailure(Exception cause) {
    if (failure != null || (cause instanceof RedisException error && error.isLayoutMismatch())) {
      failure = cause;
    }
  }
}
