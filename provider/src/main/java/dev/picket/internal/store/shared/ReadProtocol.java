package dev.picket.internal.store.shared;

import static java.util.Objects.requireNonNull;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.FenceBatch;
import dev.picket.internal.cluster.lock.FenceService;
import dev.picket.internal.cluster.recovery.InDoubtRecovery;
import dev.picket.internal.cluster.recovery.InDoubtRegistry;
import dev.picket.internal.row.EntryStore.StoredRow;
import dev.picket.internal.stats.CallRecorder;
import dev.picket.internal.stats.CallType;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.FillCondition.Unfenced;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.SingleFlight;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads an entry from the near cache under a lease or a valid fence, or else from its row. */
record ReadProtocol(
    String cache,
    Clock clock,
    LeaseState leaseState,
    FenceService fences,
    RegistrationRenewer registrations,
    InDoubtRegistry inDoubt,
    InDoubtRecovery recovery,
    NearCache nearCache,
    RowReader rowReader,
    CallRecorder calls) {
  // Enough to await an older fetch and share the next. A later attempt fetches independently, so
  // that repeated revocations cannot starve a reader.
  private static final int MAX_SHARED_ATTEMPTS = 3;

  // A write on this instance usually caches its entry sooner than a fetch would. A slow one must
  // not block readers.
  private static final Duration WRITE_WAIT_TIMEOUT = Duration.ofMillis(20);

  /** One key's read. */
  private static final class ReadRequest {
    final SharedKey key;
    NearCache.@Nullable Placeholder placeholder;
    @Nullable IndexEntry existing;
    FillCondition condition = Unfenced.UNAVAILABLE;
    int generation = FenceBatch.UNREGISTERED;
    @Nullable ReadResult result;

    ReadRequest(SharedKey key) {
      this.key = key;
    }

    NearCache.Placeholder getPlaceholder() {
      return requireNonNull(placeholder);
    }

    ReadResult getResult() {
      return requireNonNull(result);
    }
  }

  List<ReadResult> read(List<Key> keys, ReadResult.ReadMode mode) {
    List<ReadRequest> requests = Lists.map(keys, key -> new ReadRequest(SharedKey.of(key)));
    List<ReadRequest> pending = resolveFromMemory(requests, mode);
    if (!pending.isEmpty()) {
      calls.recordTask(CallType.READ, pending.size(), () -> fetchAll(pending, mode));
    }
    return Lists.map(requests, ReadRequest::getResult);
  }

  private void fetchAll(List<ReadRequest> pending, ReadResult.ReadMode mode) {
    long sequenceNumber = SingleFlight.nextSequenceNumber();
    // A load lock that came with its fence would expire while the later batches are read.
    var fetchMode = pending.size() > Batches.MAX_SIZE ? ReadResult.ReadMode.VALUE : mode;
    var writeDeadline = Deadline.after(WRITE_WAIT_TIMEOUT);
    for (List<ReadRequest> batch : Batches.of(pending)) {
      for (int attempt = 0; !batch.isEmpty(); attempt++) {
        fetchBatch(batch, attempt, fetchMode);
        batch.forEach(request -> awaitConcurrentFetch(request, sequenceNumber, writeDeadline));
        batch = resolveFromMemory(batch, mode);
      }
    }
  }

  /** See {@link dev.picket.internal.store.StoreReader#prefetch}. */
  List<Supplier<ReadResult>> prefetch(List<Key> keys) {
    List<Supplier<ReadResult>> reads = new ArrayList<>(keys.size());
    List<ReadRequest> fetching = new ArrayList<>();
    for (Key key : keys) {
      var request = new ReadRequest(SharedKey.of(key));
      if (nearCache.findEntry(request.key) != null) {
        reads.add(() -> readValue(key));
        continue;
      }
      // The watch must precede the fence. A placeholder that is not in the index caches nothing.
      BooleanSupplier unrevoked = nearCache.watchKey(request.key);
      request.placeholder = nearCache.createReadPlaceholder(request.key);
      fetching.add(request);
      reads.add(() -> isCurrent(request, unrevoked) ? request.getResult() : readValue(key));
    }
    if (!fetching.isEmpty()) {
      calls.recordTask(
          CallType.READ, fetching.size(), () -> fetchRows(fetching, ReadResult.ReadMode.VALUE));
    }
    return reads;
  }

  private ReadResult readValue(Key key) {
    return read(List.of(key), ReadResult.ReadMode.VALUE).getFirst();
  }

  /** Whether a prefetched row is still valid, by the same rules as an entry in the near cache. */
  private boolean isCurrent(ReadRequest prefetched, BooleanSupplier unrevoked) {
    ReadResult result = prefetched.getResult();
    if (!(result.condition() instanceof Fence fence)
        || (result.entry() instanceof NearCacheEntry entry && !entry.isConsistentWithRow(clock))) {
      return false;
    }
    if (leaseState.hasLease() && leaseState.coversGeneration(prefetched.generation)) {
      // In this order: a commit removes the watch before it leaves committingDigests.
      return !nearCache.committingDigests.contains(prefetched.key.getDigest())
          && unrevoked.getAsBoolean();
    }
    var check = new ReadRequest(prefetched.key);
    // With an existing index entry, the request gets only its fence and no row.
    check.existing = prefetched.getPlaceholder();
    acquireFences(List.of(check), ReadResult.ReadMode.VALUE);
    return fence.equals(check.condition) && needsRow(check) && unrevoked.getAsBoolean();
  }

  /** Resolves the requests that the near cache can serve under the lease, and returns the rest. */
  private List<ReadRequest> resolveFromMemory(
      List<ReadRequest> requests, ReadResult.ReadMode mode) {
    boolean leased = mode != ReadResult.ReadMode.FENCE && leaseState.hasLease();
    int generation = leaseState.getGeneration();
    List<ReadRequest> pending = new ArrayList<>(0);
    for (ReadRequest request : requests) {
      if (request.result != null) {
        continue;
      }
      // Also without a lease, so that the tier counts the access.
      NearCacheEntry cached = nearCache.findEntry(request.key);
      if (leased
          && cached != null
          && cached.isConsistentWithRow(clock)
          && registrations.tryUseUnderLease(cache, cached, generation)) {
        request.result = cached.toReadResult();
      } else {
        pending.add(request);
      }
    }
    return pending;
  }

  private void fetchBatch(List<ReadRequest> batch, int attempt, ReadResult.ReadMode mode) {
    List<ReadRequest> fetching = new ArrayList<>(batch.size());
    try {
      for (ReadRequest request : batch) {
        // The placeholder or an existing entry must be in the index before the fence is read.
        request.placeholder = nearCache.createReadPlaceholder(request.key);
        request.existing = attempt < MAX_SHARED_ATTEMPTS ? request.placeholder.tryInstall() : null;
        if (!(request.existing instanceof NearCache.Placeholder)) {
          fetching.add(request);
        }
      }
      fetchRows(fetching, mode);
    } finally {
      for (ReadRequest request : batch) {
        if (request.placeholder != null) {
          request.placeholder.finish(request.result);
        }
      }
    }
  }

  private void fetchRows(List<ReadRequest> requests, ReadResult.ReadMode mode) {
    if (!requests.isEmpty()) {
      var rows = acquireFences(requests, mode);
      readRows(Lists.filter(requests, this::needsRow), rows);
    }
  }

  /** Sets each request's fence, and returns the rows that came with the fences. */
  private Map<Target, Optional<StoredRow>> acquireFences(
      List<ReadRequest> requests, ReadResult.ReadMode mode) {
    List<Target> targets = Lists.map(requests, request -> request.key.toTarget(cache));
    int lapsedCount =
        Lists.filter(
                requests,
                request ->
                    request.existing instanceof NearCacheEntry cached
                        && !leaseState.coversGeneration(cached.generation))
            .size();
    // A cached entry may only need its fence.
    boolean readsRows = rowReader.canPrefetch();
    IntPredicate readsRow = index -> readsRows && requests.get(index).existing == null;
    if (fences.getFences(targets, lapsedCount, mode, readsRow) instanceof FenceBatch batch) {
      for (int i = 0; i < requests.size(); i++) {
        requests.get(i).condition = batch.conditions().get(i);
        requests.get(i).generation = batch.generation();
      }
      // A key that another instance has repaired, and perhaps written since, must not be a miss.
      recovery.tryRefresh(targets);
      return batch.rows();
    }
    return Map.of();
  }

  private boolean needsRow(ReadRequest request) {
    if (request.condition == Unfenced.IN_DOUBT || inDoubt.isInDoubt(request.key.toTarget(cache))) {
      request.result = new ReadResult(null, Unfenced.IN_DOUBT);
      return false;
    }
    if (request.existing instanceof NearCacheEntry cached) {
      if (request.condition.equals(cached.fence)
          && cached.isConsistentWithRow(clock)
          && request.key.isEqualTo(cached.getKey())) {
        cached.advanceGeneration(request.generation);
        request.result = cached.toReadResult();
        return false;
      }
      return request.getPlaceholder().tryReplace(cached);
    }
    return true;
  }

  private void readRows(List<ReadRequest> requests, Map<Target, Optional<StoredRow>> prefetched) {
    List<NearCacheEntry> entries;
    try {
      entries = rowReader.readEntries(Lists.map(requests, request -> request.key), prefetched);
    } catch (CacheUnavailableException _) {
      requests.forEach(request -> request.result = new ReadResult(null, Unfenced.UNREACHABLE));
      return;
    }
    for (int i = 0; i < requests.size(); i++) {
      ReadRequest request = requests.get(i);
      if (request.condition instanceof Fence fence
          && !nearCache.committingDigests.contains(request.key.getDigest())) {
        request.getPlaceholder().installEntry(entries.get(i), fence, request.generation);
      }
      request.result =
          new ReadResult(entries.get(i).toEntry(), request.condition, rowReader.getTier());
    }
  }

  /** Shares another reader's fetch only if it began after this call. */
  private static void awaitConcurrentFetch(
      ReadRequest request, long sequenceNumber, Deadline writeDeadline) {
    if (request.result == null && request.existing instanceof NearCache.Placeholder other) {
      Deadline deadline =
          other.isForWrite() ? writeDeadline : Deadline.after(Deadline.CALL_TIMEOUT);
      ReadResult result = other.awaitResult(deadline);
      if (other.startedAfter(sequenceNumber) && other.key.equals(request.key)) {
        request.result = result;
      }
    }
  }
}
