package dev.picket.internal.store.shared;

import dev.picket.CacheUnavailableException;
import dev.picket.EntryReport;
import dev.picket.EntryReport.State;
import dev.picket.EntryReport.Tier;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.FenceService;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.copy.WriteStamp;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.EntryStore.StoredRow;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.EntryReportBuilder;
import dev.picket.internal.store.StoreSpec;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reports a key's state in every tier, and changes nothing. */
record EntryInspector(
    StoreSpec spec,
    LeaseState leaseState,
    FenceService fences,
    InDoubtRegistry inDoubt,
    NearCache nearCache,
    EntryStore rows,
    RowDecoder decoder) {
  /** A lower version is a counter of an earlier release, and not a time. */
  private static final Instant MIN_VERSION_TIME = Instant.parse("2020-01-01T00:00:00Z");

  EntryReport inspectKey(SharedKey key) {
    Target target = key.toTarget(spec.name());
    var report = new EntryReportBuilder();
    report.digest = key.getDigest().toBase64();
    if (inspectRedis(target, report) || inDoubt.isInDoubt(target)) {
      return report.buildMiss(State.IN_DOUBT);
    }
    NearCacheEntry cached = findCachedEntry(key, report);
    try {
      // Also for a cached entry, since only the row has the write stamp and the size.
      EntryRow row = inspectRow(key, report);
      if (cached == null) {
        return row == null ? report.buildMiss(State.ABSENT) : decodeRow(key, row, report);
      }
    } catch (UndecodableException | CacheUnavailableException e) {
      report.notes.add(String.valueOf(e.getMessage()));
      if (cached == null) {
        return report.buildMiss(
            e instanceof UndecodableException ? State.UNDECODABLE : State.UNREACHABLE);
      }
    }
    return report.build(cached, Tier.MEMORY, spec);
  }

  byte @Nullable [] readPayload(SharedKey key) {
    try {
      if (!(inspectRow(key, new EntryReportBuilder()) instanceof EntryRow row)) {
        return null;
      }
      ByteBuffer value = row.value();
      return spec.codecs()
          .getValueConverter()
          .extractPayload(value.array(), value.arrayOffset() + value.position(), value.remaining());
    } catch (UndecodableException _) {
      return null;
    }
  }

  private @Nullable NearCacheEntry findCachedEntry(SharedKey key, EntryReportBuilder report) {
    if (!leaseState.hasLease()) {
      report.notes.add(EntryReportBuilder.NO_LEASE);
      return null;
    }
    return nearCache.findEntry(key) instanceof NearCacheEntry cached
            && leaseState.coversGeneration(cached.generation)
            && cached.toEntry() != null
            && cached.isConsistentWithRow(spec.clock())
        ? cached
        : null;
  }

  /** Returns the key's row, or null if it has none. Adds its size, writer and write time. */
  private @Nullable EntryRow inspectRow(SharedKey key, EntryReportBuilder report)
      throws UndecodableException {
    StoredRow stored = rows.readRows(spec.name(), List.of(key.getDigest())).getFirst();
    if (stored == null) {
      return null;
    }
    report.sizeBytes = (long) stored.key().length + stored.entry().length;
    EntryRow row = RowDecoder.parseRow(key, stored);
    Instant versionTime = Instant.ofEpochMilli(TimeUnit.MICROSECONDS.toMillis(row.version()));
    if (WriteStamp.find(row.value()) instanceof WriteStamp stamp) {
      report.writer = stamp.instanceId().toString();
      report.writtenAt = Instant.ofEpochMilli(stamp.wallMillis());
    } else if (versionTime.isAfter(MIN_VERSION_TIME)) {
      report.writtenAt = versionTime;
      report.notes.add(
          "The row has no write stamp, so its write time is when its hard deadline was last set");
    }
    return row;
  }

  /** A row whose value cannot be decoded still reports its tier, deadlines and tags. */
  private EntryReport decodeRow(SharedKey key, EntryRow row, EntryReportBuilder report)
      throws UndecodableException {
    EntryMetadata metadata = MetadataCodec.decode(row, spec);
    try {
      return report.build(decoder.decodeRow(key, row), rows.getTier(), spec);
    } catch (UndecodableException e) {
      report.notes.add("Its value cannot be decoded here: " + e.getMessage());
      long softAt = spec.clock().fromWallMillis(row.softAt());
      long hardAt = spec.clock().fromWallMillis(row.hardAt());
      return report.build(State.UNDECODABLE, rows.getTier(), softAt, hardAt, metadata, spec);
    }
  }

  /** Returns whether {@code target} has an abandoned lock. */
  private boolean inspectRedis(Target target, EntryReportBuilder report) {
    try {
      FenceService.KeyActivity activity = fences.inspectKey(target);
      report.lockHolder = activity.lockOwner().isEmpty() ? null : activity.lockOwner();
      report.sharers = activity.sharers();
      if (activity.fillBlocked()) {
        report.notes.add(EntryReportBuilder.INVALIDATING);
      }
      if (activity.loadLockOwner().equals("nobody")) {
        report.notes.add("A refresh has failed or been left to a caller, and loads wait");
      } else if (!activity.loadLockOwner().isEmpty()) {
        report.notes.add("Instance " + activity.loadLockOwner() + " is loading it");
      }
      return activity.inDoubt();
    } catch (CacheUnavailableException e) {
      report.notes.add(String.valueOf(e.getMessage()));
      return false;
    }
  }
}
