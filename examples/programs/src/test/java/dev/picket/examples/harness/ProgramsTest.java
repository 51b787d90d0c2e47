package dev.picket.examples.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.picket.examples.harness.FeedRun.Burst;
import dev.picket.examples.harness.FeedRun.Phase;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each program at a small scale. With instances that share nothing, its checks must fail. */
@Timeout(300)
class ProgramsTest {
  private static final Properties SHARED = Servers.shared().settings();
  private static final Properties UNSHARED = new Properties();
  private static final Duration MEASUREMENT_TIME = Duration.ofMillis(100);
  private static final FeedRun.Scale FEED =
      new FeedRun.Scale(Duration.ofMillis(400), 60, Duration.ofMillis(300));

  @Test
  void localRunCopiesValuesAndComputesOnce() {
    LocalRun run = LocalRun.run(MEASUREMENT_TIME);
    assertThat(run.isCorrect()).isTrue();
    assertThat(run.formatText())
        .contains("Lines in the cache: 5", "Computations: 1", "Caffeine's JCache adapter");
  }

  @Test
  void sharedRunHasNoStaleReads() {
    SharedRun run = SharedRun.run(SHARED, 200, MEASUREMENT_TIME);
    assertThat(run.isCorrect()).isTrue();
    assertThat(run.writerPid()).isNotEqualTo(run.readerPid());
    assertThat(run.formatText()).contains("stale reads: 0", "misses: 0", "Picket / Caffeine");
  }

  @Test
  void sharedRunOnRedisAloneHasNoStaleReads() {
    SharedRun run = SharedRun.run(Servers.sharedRedisAlone().settings(), 200, MEASUREMENT_TIME);
    assertThat(run.formatText()).contains("stale reads: 0", "misses: 0");
  }

  @Test
  void feedIsComputedOncePerPhase() {
    FeedRun run =
        FeedRun.run(ManagerGroup.withSetting(SHARED, "picket.defaults.load-wait", "1m"), FEED);
    assertThat(run.bursts())
        .extracting(Burst::phase, Burst::computationCount, Burst::oldCount, Burst::newCount)
        .containsExactly(
            tuple(Phase.COLD, 1, 0, 60),
            tuple(Phase.SOFT_EXPIRED, 1, 60, 0),
            tuple(Phase.HARD_EXPIRED, 1, 0, 60),
            tuple(Phase.GET_AND_PUT, 1, 59, 1));
    assertThat(run.isCorrect()).isTrue();
    assertThat(run.formatText()).containsPattern("past the soft TTL +1 +60 +0 ");
  }

  @Test
  void feedRunDetectsDuplicateComputations() {
    try (var instances = new ManagerGroup()) {
      Burst burst = FeedRun.runBurst(instances.openManagers(UNSHARED, 3), Phase.COLD, FEED);
      assertThat(burst.computationCount()).isEqualTo(3);
      assertThat(new FeedRun(FEED, List.of(burst)).isCorrect()).isFalse();
    }
  }

  @Test
  void largeObjectRunReturnsCorrectPrices() throws IOException {
    // More clients than the 200 idle connections that the JDK's server keeps by default.
    var run =
        LargeObjectRun.run(SHARED, new LargeObjectRun.Scale(250, Duration.ofMillis(10), 0, 2));
    assertThat(run.wrongResponseCount()).isZero();
    assertThat(run.objectBytes()).isBetween(250_000, 255_000);
    assertThat(run.formatText()).contains("no cache", "shared, leases = off", "shared / local");
  }

  @Test
  void stockRunHasNoStaleReadsOrLostUpdates() throws SQLException {
    StockRun run = StockRun.run(SHARED, new StockRun.Scale(20, 100, 0, 2));
    assertThat(List.of(run.writer(), run.invalidation()))
        .allSatisfy(stats -> {
          assertThat(stats.staleReads()).isZero();
          assertThat(stats.lostUpdates()).isZero();
        });
    // The run ends only if the readers stopped waiting for the stalled update.
    assertThat(run.writer().stalledWait()).isGreaterThanOrEqualTo(Duration.ofMillis(200));
    assertThat(run.writer().databaseReads()).isLessThan(run.writer().reads());
    assertThat(run.invalidation().databaseReads()).isPositive();
    assertThat(run.isCorrect()).isTrue();
    assertThat(run.formatText()).containsPattern("stale reads +0 +0");
  }

  @Test
  void stockRunDetectsStaleReadsAndLostUpdates() throws SQLException {
    StockRun run = StockRun.run(UNSHARED, new StockRun.Scale(3, 50, 0, 1));
    assertThat(run.writer().lostUpdates()).isPositive();
    assertThat(run.invalidation().staleReads()).isPositive();
    assertThat(run.isCorrect()).isFalse();
  }

  @Test
  void clearRunRemovesAllSampledKeys() {
    ClearRun run = ClearRun.run(SHARED, 100, 1_050);
    assertThat(run.isCorrect()).as(run.formatText()).isTrue();
  }

  @Test
  void tenantsRunInvalidatesOnlyOneTenantWithNoStaleReads() throws IOException {
    var run =
        TenantsRun.run(Servers.sharedRedisAlone().settings(), new TenantsRun.Scale(10, 200, 4));
    assertThat(run.isCorrect()).as(run.formatText()).isTrue();
    assertThat(run.formatText()).contains("initial loads: 2,000", "stale reads: 0");
  }

  @Test
  void tenantsRunDetectsStaleReads() throws IOException {
    var run = TenantsRun.run(UNSHARED, new TenantsRun.Scale(10, 20, 1));
    assertThat(run.counts().staleReads()).isGreaterThanOrEqualTo(20);
    assertThat(run.isCorrect()).isFalse();
  }
}
