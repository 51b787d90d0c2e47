package dev.picket.example.payara;

import dev.picket.testkit.TwoApps;
import org.junit.jupiter.api.Test;

class TwoInstancesTest {
  @Test
  void instancesWithAndWithoutHazelcastShareCacheAndTolerateRedisOutage() {
    try (var apps =
        TwoApps.start(
            PayaraMicro.WITH_HAZELCAST.createCommand(
                PayaraMicro.WAR, PayaraMicro.FAST_STARTUP_OPTIONS),
            PayaraMicro.WITHOUT_HAZELCAST.createCommand(
                PayaraMicro.WAR, PayaraMicro.FAST_STARTUP_OPTIONS))) {
      apps.verify("/health");
    }
  }

  @Test
  void instancesShareCacheWithRedisAlone() {
    try (var apps =
        TwoApps.startWithRedisAlone(
            PayaraMicro.WITHOUT_HAZELCAST.createCommand(
                PayaraMicro.WAR, PayaraMicro.FAST_STARTUP_OPTIONS))) {
      apps.verify("/health");
    }
  }
}
