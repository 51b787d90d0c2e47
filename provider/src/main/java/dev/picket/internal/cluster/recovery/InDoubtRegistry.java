package dev.picket.internal.cluster.recovery;

import static dev.picket.internal.cluster.recovery.InDoubtRecord.CONTROL_PAGE;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cql.ControlPartition.ControlRecord;
import dev.picket.internal.cql.ControlPartition.Kind;
import dev.picket.internal.key.Digest;
import dev.picket.internal.util.Clock;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The keys and caches that are misses until they are repaired: those whose write failed on this
 * instance, and those whose records it has read. It performs no I/O.
 */
public final class InDoubtRegistry {
  private static final System.Logger LOG = System.getLogger(InDoubtRegistry.class.getName());

  /** The limit of records in memory. Scylla holds any number. */
  static final int MAX_RECORDS = 100_000;

  private static final int RECORDS_PER_PAGE = 1024;

  /**
   * The name of a record for one partition of a cache. Its value is the whole cache, which is what
   * an earlier release, or an instance with another count, then clears.
   */
  private static final Pattern PARTITION_RECORD_NAME =
      Pattern.compile("[^:]+:(\\d{1,3})/(\\d{1,3}):");

  private static final long NOT_STORED = Long.MAX_VALUE;

  /** Longer than any read of records, which may return one that was deleted after it began. */
  private static final Duration REPAIR_RETENTION = Duration.ofSeconds(30);

  /** A record, and the sequence number from which a read of its page must return it. */
  private record Registration(InDoubtRecord record, long storedAt) {}

  private record Repair(long maxTimestamp, long expiresAt) {}

  private final String instanceId;
  private final int partitionCount;
  private final Clock clock;
  private final Map<String, Registration> byName = new HashMap<>();
  private final Map<Target, Set<String>> namesByTarget = new HashMap<>();
  private final Map<String, Set<String>> namesByPage = new HashMap<>();
  private final Set<String> unstoredNames = new LinkedHashSet<>();
  private final SequencedMap<String, Repair> repairsByName = new LinkedHashMap<>();

  // A record's name is a reusable slot, which bounds the tombstones in each partition.
  private final Map<Target, Integer> slotsByTarget = new HashMap<>();
  private final BitSet usedSlots = new BitSet();

  private long sequenceNumber;
  private volatile int targetCount;
  private volatile boolean leaderReadsPages = true;
  private volatile boolean hasAnnouncedPages;

  public InDoubtRegistry(String instanceId, int partitionCount, Clock clock) {
    this.partitionCount = partitionCount;
    this.instanceId = instanceId;
    this.clock = clock;
  }

  /** Orders record timestamps, completed writes of records and the starts of reads. */
  public synchronized long nextSequenceNumber() {
    return ++sequenceNumber;
  }

  /** Sets whether the instances that repair run a release that reads pages. */
  public void setLeaderReadsPages(boolean readsPages) {
    leaderReadsPages = readsPages;
  }

  void setHasAnnouncedPages(boolean hasPages) {
    hasAnnouncedPages = hasPages;
  }

  /** Records a failed write. The result is for the whole cache if no page can take the key. */
  synchronized InDoubtRecord add(Target target) {
    if (target.digest() == null) {
      String partition =
          target.partitionIndex() == Target.UNLIMITED
              ? ""
              : target.partitionIndex() + "/" + partitionCount + ":";
      return addOwnRecord(target, CONTROL_PAGE, partition + target.getId());
    }
    if (unstoredNames.size() >= MAX_RECORDS) {
      collapseLargestCache();
    }
    int slot = slotsByTarget.getOrDefault(target, usedSlots.nextClearBit(0));
    int pageIndex = slot / RECORDS_PER_PAGE;
    if (pageIndex > 0 && !leaderReadsPages) {
      return addWholeCache(getEnclosing(target), "an earlier release leads the namespace");
    }
    usedSlots.set(slot);
    slotsByTarget.put(target, slot);
    return addOwnRecord(target, pageIndex == 0 ? CONTROL_PAGE : instanceId + "/" + pageIndex, slot);
  }

  private InDoubtRecord addOwnRecord(Target target, String page, Object slot) {
    var controlRecord =
        new ControlRecord(
            Kind.MARKER, instanceId + ":" + slot, target.getId(), nextSequenceNumber());
    var record = new InDoubtRecord(target, page, controlRecord, null);
    register(record, NOT_STORED);
    return record;
  }

  private void collapseLargestCache() {
    Map<Target, List<InDoubtRecord>> byCache =
        getUnstored().stream().collect(groupingBy(record -> getEnclosing(record.target())));
    List<InDoubtRecord> largest =
        Collections.max(byCache.values(), Comparator.comparingInt(List::size));
    largest.forEach(this::remove);
    addWholeCache(getEnclosing(largest.getFirst().target()), "no server can store them");
  }

  /** Returns the part of a key's cache that is in the key's partition. */
  private Target getEnclosing(Target target) {
    return target.digest() instanceof Digest digest
        ? Target.ofCacheIn(
            target.cache(), Partitioned.getIndex(digest, partitionCount), partitionCount)
        : target;
  }

  private InDoubtRecord addWholeCache(Target wholeCache, String reason) {
    if (!namesByTarget.containsKey(wholeCache)) {
      LOG.log(
          Level.WARNING,
          "Cache '%s' will be cleared: writes of %,d keys have failed, and no more can be recorded while %s"
              .formatted(
                  wholeCache.cache(), Math.max(usedSlots.length(), RECORDS_PER_PAGE), reason));
    }
    return add(wholeCache);
  }

  public int getTargetCount() {
    return targetCount;
  }

  public boolean isEmpty() {
    return targetCount == 0;
  }

  /** As {@link #isEmpty}, but false while Scylla has pages, whose records may be unread. */
  public boolean hasNoRecordsOrPages() {
    return isEmpty() && !hasAnnouncedPages;
  }

  /** Whether the key, or its whole cache, is in doubt. */
  public boolean isInDoubt(Target key) {
    return !isEmpty() && !findCovering(List.of(key)).isEmpty();
  }

  /** Returns the records of one cache's keys, and of that whole cache. */
  synchronized List<InDoubtRecord> findCovering(List<Target> keys) {
    List<Target> targets = new ArrayList<>(keys);
    if (!keys.isEmpty()) {
      targets.add(Target.ofCache(keys.getFirst().cache()));
    }
    keys.forEach(key -> targets.add(getEnclosing(key)));
    return findRecords(targets);
  }

  synchronized List<InDoubtRecord> findRecords(List<Target> targets) {
    return targets.stream()
        .distinct()
        .flatMap(target -> namesByTarget.getOrDefault(target, Set.of()).stream())
        .map(this::getRecord)
        .toList();
  }

  synchronized List<Target> getTargets() {
    return List.copyOf(namesByTarget.keySet());
  }

  /** Returns this instance's records that are not yet in Scylla. */
  synchronized List<InDoubtRecord> getUnstored() {
    return unstoredNames.stream().map(this::getRecord).toList();
  }

  synchronized boolean isStored(InDoubtRecord record) {
    return !unstoredNames.contains(record.getName());
  }

  synchronized boolean hasRecordsIn(String page) {
    return namesByPage.containsKey(page);
  }

  synchronized Set<String> getPages() {
    return Set.copyOf(namesByPage.keySet());
  }

  /** Whether the record has been neither repaired nor replaced by a later failure. */
  synchronized boolean isCurrent(InDoubtRecord record) {
    return byName.get(record.getName()) instanceof Registration current
        && current.record.controlRecord().equals(record.controlRecord());
  }

  synchronized void markAbandoned(InDoubtRecord record, Epoch epoch) {
    if (isCurrent(record) && !isStored(record)) {
      register(
          new InDoubtRecord(record.target(), record.page(), record.controlRecord(), epoch),
          NOT_STORED);
    }
  }

  /** Marks {@code record} as stored in Scylla, and its row as deleted. */
  synchronized void markStored(InDoubtRecord record) {
    if (!isCurrent(record)) {
      return;
    }
    if (byName.size() > MAX_RECORDS && !record.page().equals(CONTROL_PAGE)) {
      // It is read back with its page, like another instance's. Its slot is never used again.
      slotsByTarget.remove(record.target());
      unregister(record.getName());
    } else {
      register(
          new InDoubtRecord(record.target(), record.page(), record.controlRecord(), null),
          nextSequenceNumber());
    }
  }

  /** Ends a record that has been deleted from Scylla. A later failure of its target remains. */
  synchronized void markRepaired(InDoubtRecord record) {
    if (isCurrent(record)) {
      remove(record);
    }
    long maxTimestamp =
        repairsByName.get(record.getName()) instanceof Repair earlier
            ? Math.max(earlier.maxTimestamp, record.controlRecord().timestamp())
            : record.controlRecord().timestamp();
    repairsByName.putLast(
        record.getName(), new Repair(maxTimestamp, clock.now() + REPAIR_RETENTION.toNanos()));
  }

  /** As {@link #applyRead}, for a read of all of {@code page}. */
  synchronized List<Target> updatePage(String page, List<ControlRecord> found, long readStart) {
    return applyRead(page, List.copyOf(namesByPage.getOrDefault(page, Set.of())), found, readStart);
  }

  /**
   * Applies a read of the records with these {@code names}, which returned {@code found}.
   *
   * @param readStart a sequence number from before the read
   * @return the targets of the records that are new
   */
  synchronized List<Target> applyRead(
      String page, List<String> names, List<ControlRecord> found, long readStart) {
    while (!repairsByName.isEmpty()
        && repairsByName.firstEntry().getValue().expiresAt < clock.now()) {
      repairsByName.pollFirstEntry();
    }
    Set<String> foundNames = found.stream().map(ControlRecord::name).collect(toSet());
    for (String name : names) {
      if (!foundNames.contains(name)
          && byName.get(name) instanceof Registration known
          && known.storedAt < readStart) {
        markRepaired(known.record);
      }
    }
    List<Target> added = new ArrayList<>();
    for (ControlRecord controlRecord : found) {
      if (isNew(controlRecord) && parseTarget(controlRecord) instanceof Target target) {
        register(new InDoubtRecord(target, page, controlRecord, null), nextSequenceNumber());
        added.add(target);
      }
    }
    return added;
  }

  private boolean isNew(ControlRecord controlRecord) {
    return !(byName.get(controlRecord.name()) instanceof Registration known
            && known.record.controlRecord().timestamp() >= controlRecord.timestamp())
        && !(repairsByName.get(controlRecord.name()) instanceof Repair repair
            && repair.maxTimestamp >= controlRecord.timestamp());
  }

  private @Nullable Target parseTarget(ControlRecord controlRecord) {
    try {
      Target target = Target.parse(controlRecord.value());
      Matcher name = PARTITION_RECORD_NAME.matcher(controlRecord.name());
      return name.lookingAt() && Integer.parseInt(name.group(2)) == partitionCount
          ? Target.ofCacheIn(
              target.cache(), Integer.parseInt(name.group(1)) % partitionCount, partitionCount)
          : target;
    } catch (IllegalArgumentException _) {
      // No instance wrote this record, so there is nothing to repair.
      return null;
    }
  }

  private InDoubtRecord getRecord(String name) {
    return requireNonNull(byName.get(name)).record;
  }

  private void remove(InDoubtRecord record) {
    unregister(record.getName());
    if (slotsByTarget.get(record.target()) instanceof Integer slot
        && record.getName().equals(instanceId + ":" + slot)) {
      slotsByTarget.remove(record.target());
      usedSlots.clear(slot);
    }
  }

  private void register(InDoubtRecord record, long storedAt) {
    String name = record.getName();
    Registration previous = byName.put(name, new Registration(record, storedAt));
    namesByTarget.computeIfAbsent(record.target(), _ -> HashSet.newHashSet(1)).add(name);
    namesByPage.computeIfAbsent(record.page(), _ -> new HashSet<>()).add(name);
    if (previous != null && !previous.record.target().equals(record.target())) {
      removeName(namesByTarget, previous.record.target(), name);
    }
    if (storedAt == NOT_STORED) {
      unstoredNames.add(name);
    } else {
      unstoredNames.remove(name);
    }
    targetCount = namesByTarget.size();
  }

  private void unregister(String name) {
    InDoubtRecord record = requireNonNull(byName.remove(name)).record;
    removeName(namesByTarget, record.target(), name);
    removeName(namesByPage, record.page(), name);
    unstoredNames.remove(name);
    targetCount = namesByTarget.size();
  }

  private static <K> void removeName(Map<K, Set<String>> index, K key, String name) {
    index.computeIfPresent(key, (_, names) -> names.remove(name) && names.isEmpty() ? null : names);
  }
}
