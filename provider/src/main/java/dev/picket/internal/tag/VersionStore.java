package dev.picket.internal.tag;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.write.Change;
import dev.picket.internal.write.PendingOperation;
import dev.picket.internal.write.WritePipeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a random version as the entry of each key, until the key is removed. Versions never repeat,
 * so a lost one only invalidates what was stored under it. Tags and Hibernate's tables both use it.
 */
public record VersionStore(Store store, WritePipeline pipeline, Clock clock) {
  private static final Duration MAX_BACKOFF = Duration.ofMillis(5);

  /** A fill fails if another has won, whose version the next read finds, or in an outage. */
  private static final int MAX_FILL_ATTEMPTS = 4;

  /** Returns the version that {@code entry} holds, or null if it holds none. */
  public static @Nullable UUID toVersion(@Nullable MemoryEntry entry) {
    return entry != null && entry.getStoredValue() instanceof UUID version ? version : null;
  }

  /**
   * Returns the version entries of distinct {@code keys}, and creates those that are missing. They
   * are created by fills, which marks do not count as changes, and which an invalidation blocks.
   *
   * @param metadata supplies the metadata of a new version
   * @param timeout how long to wait for a write of one of the keys that is in progress
   * @return null in an outage, or while one of the keys is being invalidated
   */
  public @Nullable List<MemoryEntry> findOrCreate(
      List<Key> keys, Supplier<EntryMetadata> metadata, Duration timeout) {
    var deadline = Deadline.after(timeout);
    Map<Key, MemoryEntry> found = HashMap.newHashMap(keys.size());
    int fillCount = 0;
    for (List<Key> missing = keys; !missing.isEmpty(); ) {
      for (Key key : missing) {
        addIfVersion(found, key, store.getIfFresh(key.getMapKey()));
      }
      missing = Lists.filter(missing, key -> !found.containsKey(key));
      List<ReadResult> results = store.read(missing, ReadResult.ReadMode.FENCE);
      List<PendingOperation> fills = new ArrayList<>(0);
      boolean isChanging = false;
      for (int i = 0; i < missing.size(); i++) {
        FillCondition condition = results.get(i).condition();
        if (condition == FillCondition.Unfenced.CHANGING) {
          // Any version is about to be removed, or is still locked by its fill.
          isChanging = true;
        } else if (!addIfVersion(found, missing.get(i), results.get(i).getLiveEntry(clock))) {
          if (!(condition instanceof FillCondition.Fence fence)) {
            return null;
          }
          Value version = pipeline.createValue(UUID.randomUUID());
          var put = new Change.Put(version, Change.Origin.SOURCE, metadata.get());
          fills.add(new PendingOperation(missing.get(i), fence, put));
        }
      }
      if ((isChanging && !deadline.backOff(MAX_BACKOFF))
          || (!fills.isEmpty() && ++fillCount > MAX_FILL_ATTEMPTS)) {
        return null;
      }
      pipeline.fill(fills);
      missing = Lists.filter(missing, key -> !found.containsKey(key));
    }
    return Lists.map(keys, key -> requireNonNull(found.get(key)));
  }

  /**
   * Returns the version that {@code key} has had since {@code mark}, which it creates if there is
   * none, or null if the key may have changed. It does not wait for a write in progress.
   */
  public @Nullable UUID findVersionSince(Key key, MarkIssuer.IssuedMark mark) {
    // In this order, a removal that the check misses makes the version outdated.
    List<MemoryEntry> entries = findOrCreate(List.of(key), () -> EntryMetadata.NONE, Duration.ZERO);
    return entries != null && store.isUnchanged(key, mark) ? toVersion(entries.getFirst()) : null;
  }

  private static boolean addIfVersion(
      Map<Key, MemoryEntry> found, Key key, @Nullable MemoryEntry entry) {
    if (entry == null || toVersion(entry) == null) {
      return false;
    }
    found.put(key, entry);
    return true;
  }
}
