package dev.picket.instances;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.Servers;
import java.time.Duration;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/**
 * A cache much larger than the heap: 192 MB with a 48 MB heap, or with {@code -Dcapacity=full} 2 GB
 * with a 256 MB heap.
 */
class CapacityTest {
  private static final boolean FULL_SIZE = "full".equals(System.getProperty("capacity"));
  private static final String MAX_HEAP_OPTION = FULL_SIZE ? "-Xmx256m" : "-Xmx48m";
  private static final int ENTRY_COUNT =
      (int) (((FULL_SIZE ? 2048L : 192L) << 20) / ConcurrentWorkload.ENTRY_BYTES);
  private static final Duration TIMEOUT = Duration.ofMinutes(FULL_SIZE ? 30 : 5);

  @Test
  void everyEntryIsReadableBeforeAndAfterRestart() {
    Properties settings = Servers.shared().settings();
    try (ChildJvm first = ChildJvmInstance.start(settings, MAX_HEAP_OPTION)) {
      assertSucceedsForAllEntries(first, "fill");
      assertSucceedsForAllEntries(first, "verify");
    }
    try (ChildJvm restarted = ChildJvmInstance.start(settings, MAX_HEAP_OPTION)) {
      assertSucceedsForAllEntries(restarted, "verify");
    }
  }

  private static void assertSucceedsForAllEntries(ChildJvm child, String command) {
    assertThat(child.ask(command + " c " + ENTRY_COUNT, TIMEOUT))
        .as(() -> command + ". The child JVM's log:\n" + child.log())
        .isEqualTo(String.valueOf(ENTRY_COUNT));
  }
}
