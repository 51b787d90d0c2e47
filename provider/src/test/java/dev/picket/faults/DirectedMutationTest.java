package dev.picket.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.races.AbstractRaceTest;
import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.Servers;
import java.time.Duration;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Shows that each rule of sharer tracking is necessary: without it, a race test that otherwise
 * passes observes a stale read. Each test runs in a child JVM, which applies the {@link Mutation}.
 */
@Execution(ExecutionMode.CONCURRENT)
class DirectedMutationTest {
  /** On a busy machine a lease can end before the read, which then fetches the new value. */
  private static final int MAX_ATTEMPTS = 5;

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          NO_FLUSH_ON_NEW_MEMBER_ID MembershipRaceTest removedMemberEmptiesItsMemoryWhenItReturns
          SHARERS_CLEARED_AT_LOCK MembershipRaceTest takeoverOfAbandonedLockRevokesTheSharers
          NO_CATCH_UP_BEFORE_LEASE MembershipRaceTest memberWhoseLeaseLapsedKeepsItsOtherEntries
          NO_FLUSH_ON_INBOX_GAP ReadRaceTest inboxGapClearsNearCache
          NO_POSITION_ADVANCE ReadRaceTest recreatedFenceDoesNotValidateStaleCachedRow
          NO_BROADCAST_OF_CLEAR SharerRaceTest clearRevokesEveryMember
          NO_REGISTRATION_BY_READER SharerRaceTest writeRevokesEarlierReader
          NO_REGISTRATION_BY_WRITER SharerRaceTest writeRevokesEarlierWriter
          SHARERS_CLEARED_WITHOUT_WAIT SharerRaceTest unlockWithUnsentRevocationKeepsTheSharers
          SHARERS_CLEARED_WITHOUT_REVOCATION SharerRaceTest unlockWithoutRevocationKeepsTheSharers
          NO_BROADCAST_AFTER_DIRECTORY_LOSS DirectoryRaceTest evictedDirectoryBroadcastsAndRecovers
          NO_WAIT_BEFORE_RETIRING_GENERATION DirectoryRaceTest generationOutlivesLeasesThatCoverIt
          NO_GENERATION_CHECK DirectoryRaceTest entryOfDeletedGenerationIsNotServed
          NO_GENERATION_CHECK DirectoryRaceTest entryOfDeletedGenerationIsNotUsedAsOldEntry
          NO_GENERATION_CHECK DirectoryRaceTest rowPrefetchedInDeletedGenerationIsNotReturned
          NO_FENCE_CHECK_ON_CACHED_ROWS RowCacheTest rowIsNotServedUnderLaterFence
          NO_IN_DOUBT_CHECK_ON_CACHED_ROWS RowCacheTest readDuringRepairDoesNotReturnErasedRow
          NO_GENERATION_CHECK_AT_RENEWAL DirectoryRaceTest renewalAfterDeletionOfItsGenerationFails
          """)
  void mutationCausesStaleRead(Mutation mutation, String testClass, String testMethod) {
    Servers servers = Servers.shared();
    try (ChildJvm jvm =
        ChildJvm.of(DirectedMutationTest.class)
            .jvmOptions("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
            .property("PICKET_TEST_REDIS_URL", servers.redisUrl())
            .property("PICKET_TEST_CQL", servers.contactPoints())
            .property("PICKET_TEST_DATACENTER", servers.datacenter())
            .arguments(mutation.name(), testClass, testMethod)
            .start()) {
      assertThat(jvm.receive(Duration.ofMinutes(3)))
          .as(jvm::log)
          .contains("[" + AbstractRaceTest.STALE_READ + "]");
    }
  }

  /** Takes a mutation, a race test's class and its method, and prints the test's first failure. */
  static void main(String[] arguments) throws ReflectiveOperationException {
    Mutation.valueOf(arguments[0]).apply();
    Class<?> testClass = Class.forName("dev.picket.races." + arguments[1]);
    try {
      for (int i = 0; i < MAX_ATTEMPTS; i++) {
        Object test = ReflectionSupport.newInstance(testClass);
        ReflectionSupport.invokeMethod(
            ReflectionSupport.findMethod(testClass, arguments[2]).orElseThrow(), test);
        ReflectionSupport.invokeMethod(
            ReflectionSupport.findMethod(testClass, "closeResources").orElseThrow(), test);
      }
      IO.println("The test passed " + MAX_ATTEMPTS + " times");
    } catch (AssertionError | RuntimeException e) {
      IO.println(e.toString().replace('\n', ' '));
    }
  }
}
