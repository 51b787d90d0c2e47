package dev.picket.internal.tag;

import static java.util.Objects.requireNonNull;

import dev.picket.Invalidation;
import dev.picket.Mark;
import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.expiry.ExpiryCalculator;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.EntryMetadata.Ttl;
import dev.picket.internal.metadata.TagStore;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.WeakValueMap;
import dev.picket.internal.write.ExpirySweeper;
import dev.picket.internal.write.Invalidations;
import dev.picket.internal.write.Operations;
import dev.picket.internal.write.WritePipeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The tags of a namespace. Their versions are the entries of an internal shared cache, so leases,
 * revocation and the recovery of failed writes cover them as they do any entry.
 */
public final class SharedTagStore implements TagStore {
  /** Do not rename: releases that run side by side must invalidate each other's versions. */
  public static final String CACHE_NAME = "$picket.tags";

  /** Longer than a write's wait for an instance that does not acknowledge its revocation. */
  private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(2);

  private record VersionKey(String tag, UUID id) {}

  private final StoreSpec spec;
  private final DistributedStore store;
  private final WritePipeline pipeline;
  private final VersionStore versionStore;
  private final Invalidations invalidations;
  private final ExpirySweeper sweeper;

  /** One object for each version, so that one read of it serves all of its entries. */
  private final WeakValueMap<VersionKey, SharedTagVersion> versions = new WeakValueMap<>();

  /** {@code spec} stores by reference, and has access expiry, by which versions are extended. */
  public SharedTagStore(
      StoreSpec spec, DistributedStore store, ExpiryCalculator expiry, Executor executor) {
    this.spec = spec;
    this.store = store;
    var events = new EventDispatcher(spec, store, executor);
    pipeline = new WritePipeline(spec, store, expiry, events, null);
    versionStore = new VersionStore(store, pipeline, spec.clock());
    invalidations = new Invalidations(spec, store, pipeline);
    sweeper = new ExpirySweeper(store, pipeline, events, spec.clock());
  }

  @Override
  public boolean usesClock() {
    return true;
  }

  @Override
  public TagVersion resolveVersion(String tag, UUID id) {
    return internVersion(tag, id);
  }

  private SharedTagVersion internVersion(String tag, UUID id) {
    var key = new VersionKey(tag, id);
    return versions.get(key) instanceof SharedTagVersion known
        ? known
        : versions.getOrCreate(key, () -> new SharedTagVersion(tag, id, store, spec));
  }

  @Override
  public Function<TagVersion, Validity> validate(List<TagVersion> tagVersions) {
    List<String> tags = tagVersions.stream().map(TagVersion::getTag).distinct().toList();
    List<ReadResult> results = store.read(createKeys(tags), ReadResult.ReadMode.VALUE);
    Map<String, ReadResult> resultsByTag = HashMap.newHashMap(tags.size());
    for (int i = 0; i < tags.size(); i++) {
      resultsByTag.put(tags.get(i), results.get(i));
    }
    return version -> {
      ReadResult result = requireNonNull(resultsByTag.get(version.getTag()));
      if (((SharedTagVersion) version).tryBind(result.getLiveEntry(spec.clock()))) {
        return Validity.CURRENT;
      }
      return result.condition() == FillCondition.Unfenced.UNREACHABLE
          ? Validity.UNKNOWN
          : Validity.OUTDATED;
    };
  }

  @Override
  public @Nullable List<TagVersion> findVersions(Set<String> tags, LongSupplier hardAt) {
    List<String> names = List.copyOf(tags);
    List<MemoryEntry> entries = new ArrayList<>(names.size());
    for (String tag : names) {
      if (store.getIfFresh(tag) instanceof MemoryEntry entry) {
        entries.add(entry);
      }
    }
    if (entries.size() < names.size()) {
      entries =
          versionStore.findOrCreate(createKeys(names), () -> createMetadata(hardAt), WRITE_TIMEOUT);
      if (entries == null) {
        return null;
      }
    }
    List<TagVersion> found = new ArrayList<>(names.size());
    for (int i = 0; i < names.size(); i++) {
      MemoryEntry entry = entries.get(i);
      var version = internVersion(names.get(i), requireNonNull(VersionStore.toVersion(entry)));
      version.tryBind(entry);
      found.add(version);
    }
    return found;
  }

  private EntryMetadata createMetadata(LongSupplier hardAt) {
    long now = spec.clock().now();
    long ttlNanos = SharedTagVersion.computeTtlNanos(hardAt.getAsLong(), now);
    return new EntryMetadata(Ttl.of(Clock.NEVER, now), Ttl.of(ttlNanos, now), List.of());
  }

  @Override
  public @Nullable List<TagVersion> awaitVersions(Set<String> tags, LongSupplier hardAt) {
    if (findVersions(tags, hardAt) instanceof List<TagVersion> found) {
      return found;
    }
    // A read cannot tell an outage from an open invalidation, and a lock can.
    createKeys(tags).forEach(key -> pipeline.execute(key, Operations.awaitLock()));
    return findVersions(tags, hardAt);
  }

  @Override
  public boolean isUnchanged(String tag, Mark mark) {
    return store.isUnchanged(store.createKey(tag), spec.marks().requireIssued(mark));
  }

  @Override
  public void invalidate(Set<String> tags) {
    pipeline.invalidate(createKeys(tags));
  }

  @Override
  public Invalidation beginInvalidation(Set<String> tags) {
    return invalidations.begin(createKeys(tags));
  }

  private List<Key> createKeys(Collection<String> tags) {
    return Lists.map(List.copyOf(tags), store::createKey);
  }

  @Override
  public void sweep() {
    invalidations.endExpired();
    sweeper.sweepIfDue();
  }

  @Override
  public void close() {
    pipeline.close();
    invalidations.close();
    store.close();
  }
}
