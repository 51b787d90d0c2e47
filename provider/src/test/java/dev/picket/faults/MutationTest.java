package dev.picket.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.picket.faults.BytecodePatch.Edit;
import dev.picket.faults.HistoryChecker.Violation;
import dev.picket.faults.HistoryChecker.ViolationType;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.SentinelGroup;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Shows that the fault suite can fail: with any one {@link Mutation}, it detects a stale read. */
class MutationTest {
  private static final int MAX_INJECTIONS = 12;

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void mutationFindsItsTargetsAndProducesValidBytecode(Mutation mutation) {
    assertThat(mutation.getPatches())
        .isNotEmpty()
        .allSatisfy(patch -> assertThat(ClassFile.of().verify(patch.transform())).isEmpty());
  }

  @ParameterizedTest
  @CsvSource({
    "cluster.Missing, toString, toString, Class dev.picket.internal.cluster.Missing does not exist",
    "util.PeriodicTask, missing, unpark, PeriodicTask.missing has no instruction 'call unpark'",
    "util.PeriodicTask, wakeUp, missing, PeriodicTask.wakeUp has no instruction 'call missing'"
  })
  void patchWithMissingTargetThrows(
      String className, String method, String callee, String expectedMessage) {
    var patch =
        BytecodePatch.of(
            className,
            method,
            Edit.replaceCall("unpark", CodeBuilder::pop),
            Edit.replaceCall(callee, CodeBuilder::pop));
    assertThatIllegalStateException()
        .isThrownBy(patch::transform)
        .withMessageContaining(expectedMessage);
  }

  @Test
  void scriptPatchWithMissingTargetThrows() {
    assertThatIllegalStateException()
        .isThrownBy(() -> ScriptPatch.create("unlock", "no such text", ""))
        .withMessageContaining("unlock.lua has 0 occurrences of 'no such text'");
  }

  @ParameterizedTest
  @CsvSource({
    "NO_WAIT_FOR_ACKNOWLEDGEMENTS, SLOW_NETWORK",
    "NO_PLACEHOLDER_CHECK, SLOW_NETWORK",
    "NO_WAITS_BEFORE_EPOCH_ACTIVATION, REDIS_HAS_TWO_PRIMARIES",
    "NO_TOKEN, LATE_ROW_WRITES"
  })
  void mutationCausesStaleRead(Mutation mutation, Fault fault, @TempDir Path directory) {
    assertStaleRead(new Backend.DedicatedRedis(RedisServer.start()), mutation, fault, directory);
  }

  @Test
  void rowsWithoutEpochCheckCauseStaleReadWithRedisAlone(@TempDir Path directory) {
    assertStaleRead(
        new Backend.RedisAlone(RedisServer.start()),
        Mutation.NO_EPOCH_CHECK_ON_ROWS,
        Fault.REDIS_ROLLED_BACK,
        directory);
  }

  @Test
  void missingQuorumCausesStaleReadWithRedisAlone(@TempDir Path directory) {
    assertStaleRead(
        new Backend.SentinelRedisAlone(SentinelGroup.start()),
        Mutation.NO_QUORUM,
        Fault.SENTINELS_NAME_TWO_PRIMARIES,
        directory);
  }

  @ParameterizedTest
  @CsvSource({"NO_TAG_CHECK_ON_HIT, STALE_READ", "ACCESS_EXTENDS_OWN_TTL, SERVED_PAST_TTL"})
  void mutationOfEntryOptionsIsDetectedWithoutFaults(
      Mutation mutation, ViolationType expected, @TempDir Path directory) {
    try (var backend = new Backend.RedisAlone(RedisServer.start());
        var cluster = new TestCluster(backend, 1, directory, FaultRunner.SEED, mutation)) {
      List<Violation> violations = List.of();
      for (int i = 0; i < MAX_INJECTIONS && violations.isEmpty(); i++) {
        cluster.runFor(1000, 1000);
        violations = cluster.checkCurrentHistory().getViolations();
      }
      assertThat(violations).extracting(Violation::type).containsOnly(expected);
    }
  }

  private static void assertStaleRead(
      Backend backend, Mutation mutation, Fault fault, Path directory) {
    try (backend;
        var cluster = new TestCluster(backend, 1, directory, FaultRunner.SEED, mutation)) {
      List<ViolationType> violationTypes = List.of();
      for (int i = 0;
          i < MAX_INJECTIONS && !violationTypes.contains(ViolationType.STALE_READ);
          i++) {
        cluster.runFor(1000, 1000);
        fault.inject(cluster);
        cluster.awaitWritable();
        violationTypes =
            cluster.checkCurrentHistory().getViolations().stream()
                .map(Violation::type)
                .distinct()
                .toList();
      }
      assertThat(violationTypes).contains(ViolationType.STALE_READ);
    }
  }
}
