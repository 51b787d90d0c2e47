package dev.picket.internal.read;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.read.LoadCoordinator.Purpose;
import dev.picket.internal.read.Miss.Stage;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.FillCondition.Unfenced;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.LoadLock;
import dev.picket.internal.store.ReadResult;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.SingleFlight;
import dev.picket.internal.util.Throwables;
import dev.picket.internal.write.Change;
import dev.picket.internal.write.PendingOperation;
import dev.picket.internal.write.WritePipeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The load of one batch of a call's missing keys. Until {@code load-wait} has passed, each key is
 * loaded under a load lock or shared with another caller's load. The remaining keys are loaded and
 * not stored.
 */
final class LoadRequest {
  private static final Duration MAX_BACKOFF = Duration.ofMillis(20);

  private final LoadCoordinator loads;
  private final Store store;
  private final WritePipeline pipeline;
  private final Clock clock;
  private final Loader loader;
  private final Purpose purpose;
  private final Duration timeout;
  private final long sequenceNumber = SingleFlight.nextSequenceNumber();
  private final List<Miss> misses = new ArrayList<>(1);

  /** Starts at the first wait, so that the caller's own load does not count against it. */
  private @Nullable Deadline deadline;

  private boolean timedOut;

  LoadRequest(
      LoadCoordinator loads,
      Store store,
      WritePipeline pipeline,
      Clock clock,
      Loader loader,
      Purpose purpose,
      Duration timeout) {
    this.loads = loads;
    this.store = store;
    this.pipeline = pipeline;
    this.clock = clock;
    this.loader = loader;
    this.purpose = purpose;
    this.timeout = timeout;
  }

  /** Appends each key's stored value, or null, to {@code values}. */
  void run(List<Key> keys, List<ReadResult> results, List<@Nullable Object> values) {
    for (Key key : keys) {
      misses.add(new Miss(key));
    }
    try {
      classify(misses, results);
      loadOrWait();
    } finally {
      for (Miss miss : misses) {
        if (miss.stage == Stage.LEADING) {
          abandonLoad(miss, Stage.DIRECT);
        }
      }
    }
    if (!isComplete()) {
      if (purpose == Purpose.RELOAD && !findByStage(Stage.UNAVAILABLE).isEmpty()) {
        throw loads.createReloadFailure();
      }
      if (purpose == Purpose.RELOAD && findByStage(Stage.DIRECT).size() < findIncomplete().size()) {
        throw loads.createReloadTimeout();
      }
      loadDirectly(findIncomplete());
    }
    for (Miss miss : misses) {
      values.add(miss.storedValue);
    }
  }

  List<Key> getIncompleteKeys() {
    return Lists.map(findIncomplete(), miss -> miss.key);
  }

  /** Whether the wait for another caller's load or write reached {@code timeout}. */
  boolean hasTimedOut() {
    return timedOut;
  }

  private Deadline getDeadline() {
    if (deadline == null) {
      deadline = Deadline.after(timeout);
    }
    return deadline;
  }

  private void loadOrWait() {
    timedOut = timeout.isZero();
    while (true) {
      rereadAndLoad();
      if (isComplete()) {
        return;
      }
      if (timedOut) {
        // A fence from memory may have expired in Redis, and a second attempt does not wait.
        rereadAndLoad();
      }
      findByStage(Stage.FOLLOWING).forEach(this::collectResult);
      List<Miss> waiting =
          Lists.filter(
              findIncomplete(),
              miss -> miss.stage != Stage.DIRECT && miss.stage != Stage.UNAVAILABLE);
      if (waiting.isEmpty() || timedOut) {
        return;
      }
      if (waiting.stream().allMatch(miss -> miss.stage == Stage.FOLLOWING)) {
        waiting.getFirst().getLoad().awaitResult(getDeadline());
        waiting.forEach(this::collectResult);
      } else {
        getDeadline().backOff(MAX_BACKOFF);
      }
      timedOut = getDeadline().isExpired();
      if (purpose == Purpose.READ && timedOut) {
        return;
      }
    }
  }

  private void rereadAndLoad() {
    reread(findByStage(Stage.UNREAD));
    List<Miss> leading = findByStage(Stage.LEADING);
    if (!leading.isEmpty()) {
      lockAndLoad(leading);
    }
  }

  private void reread(List<Miss> unread) {
    if (!unread.isEmpty()) {
      classify(unread, store.read(Lists.map(unread, miss -> miss.key), ReadResult.ReadMode.FENCE));
    }
  }

  private void classify(List<Miss> batch, List<ReadResult> results) {
    for (int i = 0; i < batch.size(); i++) {
      Miss miss = batch.get(i);
      MemoryEntry entry = results.get(i).getLiveEntry(clock);
      if (entry != null && purpose != Purpose.RELOAD) {
        miss.storedValue = entry.getStoredValue();
        miss.stage = Stage.DONE;
        continue;
      }
      if (entry == null
          && miss.mayBeCleared
          && results.get(i).condition() != Unfenced.UNREACHABLE) {
        miss.stage = Stage.DONE;
        continue;
      }
      miss.stage =
          switch (results.get(i).condition()) {
            case FillCondition.Fence fence -> joinOrLead(miss, fence);
            case Unfenced.NOT_REQUESTED, Unfenced.CHANGING -> Stage.UNREAD;
            case Unfenced.BLOCKED, Unfenced.IN_DOUBT -> Stage.DIRECT;
            case Unfenced.UNAVAILABLE, Unfenced.UNREACHABLE -> Stage.UNAVAILABLE;
          };
    }
  }

  private Stage joinOrLead(Miss miss, FillCondition.Fence fence) {
    var request = new LoadLock.Request(miss.key, fence);
    var created = new InFlightLoad(loads.fencedLoads, request, sequenceNumber, loads.loadLockTtl);
    miss.lockRequest = request;
    miss.load =
        purpose == Purpose.RELOAD
            ? created
            : loads.fencedLoads.merge(
                request,
                created,
                (existing, _) -> existing.deadline.isExpired() ? created : existing);
    return created.equals(miss.load) ? Stage.LEADING : Stage.FOLLOWING;
  }

  private void lockAndLoad(List<Miss> leading) {
    // Read before the loader runs, so that invalidating a tag meanwhile invalidates the result.
    List<TagVersion> versions = loads.tags.findVersions(loader.options());
    if (versions == null) {
      leading.forEach(miss -> abandonLoad(miss, Stage.DIRECT));
      return;
    }
    List<Miss> granted = new ArrayList<>(leading.size());
    try (LoadLock loadLock = acquireLoadLock(leading, granted)) {
      if (granted.isEmpty()) {
        return;
      }
      // A fence from memory may have expired in Redis. Its key still joins this loader call.
      List<Miss> unread = findByStage(Stage.UNREAD);
      reread(unread);
      List<Miss> joining = Lists.filter(unread, miss -> miss.stage == Stage.LEADING);
      try (LoadLock secondLock = joining.isEmpty() ? null : acquireLoadLock(joining, granted)) {
        if (loadAndStore(granted, versions)) {
          loadLock.markConsumed();
          if (secondLock != null) {
            secondLock.markConsumed();
          }
        }
      }
    }
  }

  /** Adds those of {@code leading} that this call may load to {@code granted}. */
  private LoadLock acquireLoadLock(List<Miss> leading, List<Miss> granted) {
    var requests = Lists.map(leading, miss -> requireNonNull(miss.lockRequest));
    LoadLock loadLock = store.acquireLoadLock(requests, loads.loadLockTtl);
    for (int i = 0; i < leading.size(); i++) {
      Miss miss = leading.get(i);
      switch (loadLock.getResult(i)) {
        case GRANTED -> granted.add(miss);
        case BUSY -> {
          // A reload has to store its result. Its fence still prevents a stale fill.
          if (timedOut && purpose == Purpose.RELOAD) {
            granted.add(miss);
          }
        }
        case SUPERSEDED -> abandonLoad(miss, Stage.UNREAD);
        case UNAVAILABLE -> abandonLoad(miss, Stage.UNAVAILABLE);
      }
    }
    return loadLock;
  }

  /** Returns whether every key was stored. */
  private boolean loadAndStore(List<Miss> granted, List<TagVersion> versions) {
    var origin = purpose == Purpose.READ ? Change.Origin.SOURCE : Change.Origin.LOAD_ALL;

    if (purpose == Purpose.RELOAD) {
      granted.forEach(miss ->
          miss.history = store.watchHistory(miss.key, requireNonNull(miss.lockRequest).fence()));
    }
    List<InFlightLoad.Loaded> results = callLoader(granted, versions);
    List<Miss> filled = new ArrayList<>(granted.size());
    List<PendingOperation> fills = new ArrayList<>(granted.size());
    for (int i = 0; i < granted.size(); i++) {
      if (results.get(i).value() instanceof Value value
          && results.get(i).metadata() instanceof EntryMetadata metadata) {
        var request = requireNonNull(granted.get(i).lockRequest);
        var put = new Change.Put(value, origin, metadata);
        fills.add(new PendingOperation(request.key(), request.fence(), put));
        filled.add(granted.get(i));
      }
    }
    boolean stored;
    try {
      stored = pipeline.fill(fills);
    } finally {
      completeLoads(granted, results);
    }
    for (int i = 0; purpose == Purpose.RELOAD && i < fills.size(); i++) {
      filled.get(i).reopenIfNotReplaced(fills.get(i));
    }
    return stored && fills.size() == granted.size();
  }

  private void loadDirectly(List<Miss> batch) {
    // Waiting for an older load first limits each key to one loader call at a time.
    for (Miss miss : batch) {
      InFlightLoad older = loads.directLoads.get(miss.key);
      if (older != null && !older.startedAfter(sequenceNumber)) {
        older.awaitResult(getDeadline());
      }
    }
    List<Miss> leading = new ArrayList<>(0);
    for (Miss miss : batch) {
      InFlightLoad created = createDirectLoad(miss);
      miss.load =
          ReentrancyContext.isNested()
              ? created
              : loads.directLoads.merge(
                  miss.key,
                  created,
                  (existing, _) -> existing.startedAfter(sequenceNumber) ? existing : created);
      if (created.equals(miss.load)) {
        leading.add(miss);
      }
    }
    loadAndComplete(leading);
    for (Miss miss : findIncomplete()) {
      miss.getLoad().awaitResult(miss.getLoad().deadline);
      collectResult(miss);
    }
    // The shared loads of these keys have hung.
    List<Miss> hung = findIncomplete();
    hung.forEach(miss -> miss.load = createDirectLoad(miss));
    loadAndComplete(hung);
  }

  private InFlightLoad createDirectLoad(Miss miss) {
    return new InFlightLoad(
        loads.directLoads, miss.key, SingleFlight.nextSequenceNumber(), loads.loadLockTtl);
  }

  private void loadAndComplete(List<Miss> batch) {
    if (!batch.isEmpty()) {
      completeLoads(batch, callLoader(batch, null));
    }
  }

  private List<InFlightLoad.Loaded> callLoader(
      List<Miss> batch, @Nullable List<TagVersion> versions) {
    try {
      return loads.callLoader(loader, Lists.map(batch, miss -> miss.key), versions);
    } catch (Throwable e) {
      batch.forEach(miss -> miss.getLoad().finish(new InFlightLoad.Failed(e)));
      throw e;
    }
  }

  private static void completeLoads(List<Miss> batch, List<InFlightLoad.Loaded> results) {
    for (int i = 0; i < batch.size(); i++) {
      batch.get(i).getLoad().finish(results.get(i));
      batch.get(i).complete(results.get(i).value());
    }
  }

  private static void abandonLoad(Miss miss, Stage nextStage) {
    miss.getLoad().finish(new InFlightLoad.Abandoned());
    miss.stage = nextStage;
  }

  private void collectResult(Miss miss) {
    switch (miss.getLoad().getResultNow()) {
      case null -> {}
      case InFlightLoad.Loaded loaded when canShare(loaded) -> miss.complete(loaded.value());
      case InFlightLoad.Failed(Throwable cause) -> throw Throwables.rethrow(cause);
      case InFlightLoad.Loaded _, InFlightLoad.Abandoned _ -> miss.stage = Stage.UNREAD;
    }
  }

  /** An equal fence covers neither a tag that was invalidated during the load, nor an own TTL. */
  private boolean canShare(InFlightLoad.Loaded loaded) {
    return loaded.sequenceNumber() > sequenceNumber
        || (loaded.metadata() instanceof EntryMetadata metadata
            && !metadata.isExpired(clock)
            && loads.tags.areCurrent(metadata.tags()));
  }

  private List<Miss> findByStage(Stage stage) {
    return Lists.filter(misses, miss -> miss.stage == stage);
  }

  private boolean isComplete() {
    for (Miss miss : misses) {
      if (miss.stage != Stage.DONE) {
        return false;
      }
    }
    return true;
  }

  private List<Miss> findIncomplete() {
    return Lists.filter(misses, miss -> miss.stage != Stage.DONE);
  }
}
