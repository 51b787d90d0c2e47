package dev.picket.internal.cluster.recovery;

import static dev.picket.internal.cluster.recovery.InDoubtRecord.CONTROL_PAGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cql.ControlPartition.ControlRecord;
import dev.picket.internal.cql.ControlPartition.Kind;
import dev.picket.internal.util.Clock;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class InDoubtRegistryTest {
  private final InDoubtRegistry registry = new InDoubtRegistry("instance", 1, Clock.system());

  private static Target createTarget(String cache, int index) {
    var digest = new byte[32];
    new SplittableRandom(index).nextBytes(digest);
    return Target.parse(Base64.getUrlEncoder().withoutPadding().encodeToString(digest) + cache);
  }

  @Test
  void unstoredRecordsPastTheLimitClearOnlyTheCacheWithMostOfThem() {
    registry.add(createTarget("small", 0));
    for (int i = 0; i < InDoubtRegistry.MAX_RECORDS - 1; i++) {
      registry.add(createTarget("large", i));
    }
    assertThat(registry.isInDoubt(createTarget("large", 999_999))).isFalse();

    registry.add(createTarget("small", 1));

    assertThat(registry.getTargets())
        .containsExactlyInAnyOrder(
            Target.ofCache("large"), createTarget("small", 0), createTarget("small", 1));
  }

  @Test
  void announcedPageCountsAsRecordsUntilItIsRetracted() {
    var store = new InDoubtRecordStore(null, registry, new Partitioned<>(List.of()));

    store.beginRead().accept(List.of(new ControlRecord(Kind.PAGE, "other/1", "markers", 1)));
    assertThat(registry.hasNoRecordsOrPages()).isFalse();

    store.beginRead().accept(List.of());
    assertThat(registry.hasNoRecordsOrPages()).isTrue();
  }

  @Test
  void storedRecordsPastTheLimitLeaveMemoryAndClearNothing() {
    for (int i = 0; i < InDoubtRegistry.MAX_RECORDS + 500; i++) {
      registry.markStored(registry.add(createTarget("c", i)));
    }

    assertThat(registry.getTargetCount()).isEqualTo(InDoubtRegistry.MAX_RECORDS);
    assertThat(registry.isInDoubt(createTarget("c", 999_999))).isFalse();
  }

  @Test
  void leaderThatReadsNoPagesGetsRecordOfWholeCache() {
    registry.setLeaderReadsPages(false);
    for (int i = 0; i < 1024; i++) {
      assertThat(registry.add(createTarget("c", i)).page()).isEqualTo(CONTROL_PAGE);
    }

    assertThat(registry.add(createTarget("c", 1024)).target()).isEqualTo(Target.ofCache("c"));
  }

  @Test
  void readThatBeganBeforeMarkerWasStoredDoesNotEndRecord() {
    InDoubtRecord record = registry.add(createTarget("c", 1));
    long readStart = registry.nextSequenceNumber();
    registry.markStored(record);

    registry.updatePage(CONTROL_PAGE, List.of(), readStart);
    assertThat(registry.isInDoubt(record.target())).isTrue();

    registry.updatePage(CONTROL_PAGE, List.of(), registry.nextSequenceNumber());
    assertThat(registry.isEmpty()).isTrue();
  }

  @Test
  void readThatBeganBeforeRepairDoesNotReviveRecord() {
    InDoubtRecord record = registry.add(createTarget("c", 1));
    registry.markStored(record);
    long readStart = registry.nextSequenceNumber();
    registry.markRepaired(record);

    registry.updatePage(CONTROL_PAGE, List.of(record.controlRecord()), readStart);

    assertThat(registry.isEmpty()).isTrue();
  }

  @Test
  void repairOfEarlierFailureKeepsLaterOne() {
    InDoubtRecord earlier = registry.add(createTarget("c", 1));
    InDoubtRecord later = registry.add(earlier.target());

    registry.markRepaired(earlier);

    assertThat(registry.findRecords(List.of(later.target()))).containsExactly(later);
  }
}
