package dev.picket.internal.cluster.recovery;

import static dev.picket.internal.cluster.recovery.InDoubtRecord.CONTROL_PAGE;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.picket.internal.cluster.EpochElection;
import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cql.ControlPartition;
import dev.picket.internal.cql.ControlPartition.ControlRecord;
import dev.picket.internal.cql.ControlPartition.Kind;
import dev.picket.internal.util.Lists;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Synchronizes the {@link InDoubtRegistry} with Scylla. An instance's first 1,024 records are in
 * the control partition, and the others in pages that it announces there.
 */
public final class InDoubtRecordStore implements EpochElection.ReadListener {
  private final ControlPartition control;
  private final InDoubtRegistry inDoubt;

  private final Partitioned<Partition> partitions;

  private volatile Set<ControlRecord> announcements = Set.of();

  /** The announcements whose pages have been read since they were written. */
  private final Set<ControlRecord> loadedAnnouncements = ConcurrentHashMap.newKeySet();

  public InDoubtRecordStore(
      ControlPartition control, InDoubtRegistry inDoubt, Partitioned<Partition> partitions) {
    this.partitions = partitions;
    this.control = control;
    this.inDoubt = inDoubt;
  }

  void storeRecords(List<InDoubtRecord> records) {
    groupByPage(records)
        .forEach((page, pageRecords) -> {
          getPartition(page).writeRecords(pageRecords);
          if (!page.equals(CONTROL_PAGE)) {
            // Numbered after the write, so a reader of this announcement finds the records.
            control.writeRecords(
                List.of(
                    new ControlRecord(Kind.PAGE, page, "markers", inDoubt.nextSequenceNumber())));
          }
        });
    records.forEach(inDoubt::markStored);
  }

  /** Deletes repaired records, including one whose write is still in progress. */
  void deleteRecords(List<InDoubtRecord> records) {
    groupByPage(records)
        .forEach((page, pageRecords) -> getPartition(page).deleteRecords(pageRecords));
    records.forEach(inDoubt::markRepaired);
  }

  /** Reads {@code records} again, and ends those that another instance has repaired. */
  void refreshRecords(List<InDoubtRecord> records) {
    groupByPage(Lists.filter(records, inDoubt::isStored))
        .forEach((page, pageRecords) -> {
          long readStart = inDoubt.nextSequenceNumber();
          List<ControlRecord> found = getPartition(page).rereadRecords(pageRecords);
          inDoubt
              .applyRead(page, Lists.map(pageRecords, ControlRecord::name), found, readStart)
              .forEach(this::invalidateTarget);
        });
  }

  @Override
  public Consumer<List<ControlRecord>> beginRead() {
    long readStart = inDoubt.nextSequenceNumber();
    return controlRecords -> applyControlRead(controlRecords, readStart);
  }

  private void applyControlRead(List<ControlRecord> controlRecords, long readStart) {
    inDoubt
        .updatePage(
            CONTROL_PAGE,
            Lists.filter(controlRecords, controlRecord -> controlRecord.kind() == Kind.MARKER),
            readStart)
        .forEach(this::invalidateTarget);
    announcements =
        Set.copyOf(
            Lists.filter(controlRecords, controlRecord -> controlRecord.kind() == Kind.PAGE));
    inDoubt.setHasAnnouncedPages(!announcements.isEmpty());
    loadedAnnouncements.retainAll(announcements);
    Set<String> announcedPages = announcements.stream().map(ControlRecord::name).collect(toSet());
    for (String page : inDoubt.getPages()) {
      if (!page.equals(CONTROL_PAGE) && !announcedPages.contains(page)) {
        inDoubt.updatePage(page, List.of(), readStart);
      }
    }
    if (!loadedAnnouncements.containsAll(announcements)) {
      // A failed writer does not wait for an instance without a permit, and its pages are unread.
      Lists.filter(partitions.all(), partition -> partition.leaseState.getReadableEpoch() == null)
          .forEach(partition -> partition.nearCaches.invalidateAll());
    }
    // Epoch IDs have had a version prefix since the first release that reads pages.
    inDoubt.setLeaderReadsPages(
        controlRecords.stream()
            .allMatch(record -> record.kind() != Kind.LEADER || record.value().startsWith("v")));
  }

  /** Reads the pages that have changed, as far as memory allows, and retracts the empty ones. */
  void loadPages() {
    for (ControlRecord announcement : announcements) {
      String page = announcement.name();
      boolean loaded = loadedAnnouncements.contains(announcement) && inDoubt.hasRecordsIn(page);
      if (!loaded && inDoubt.getTargetCount() < InDoubtRegistry.MAX_RECORDS) {
        long readStart = inDoubt.nextSequenceNumber();
        List<ControlRecord> pageRecords = getPartition(page).readRecords(Kind.MARKER);
        inDoubt.updatePage(page, pageRecords, readStart).forEach(this::invalidateTarget);
        loadedAnnouncements.add(announcement);
        if (pageRecords.isEmpty()) {
          control.deleteRecords(List.of(announcement));
        }
      }
    }
  }

  /** Reads every record and page, and returns a task that deletes them. */
  public Runnable prepareDeletion() {
    List<ControlRecord> controlPageRecords = control.readRecords(Kind.MARKER);
    List<ControlRecord> pages = control.readRecords(Kind.PAGE);
    return () -> {
      for (ControlRecord page : pages) {
        ControlPartition partition = getPartition(page.name());
        partition.deleteRecords(partition.readRecords(Kind.MARKER));
      }
      control.deleteRecords(pages);
      control.deleteRecords(controlPageRecords);
    };
  }

  /** Called after {@code inDoubt} has {@code target}: a fetch sees it or loses its placeholder. */
  private void invalidateTarget(Target target) {
    partitions.select(target).forEach(partition -> partition.nearCaches.invalidate(target));
  }

  private ControlPartition getPartition(String page) {
    return page.equals(CONTROL_PAGE) ? control : control.getPage(page);
  }

  private static Map<String, List<ControlRecord>> groupByPage(List<InDoubtRecord> records) {
    return records.stream()
        .collect(
            groupingBy(
                InDoubtRecord::page,
                Collectors.mapping(InDoubtRecord::controlRecord, Collectors.toList())));
  }
}
