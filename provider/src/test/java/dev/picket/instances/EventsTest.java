package dev.picket.instances;

import static dev.picket.testkit.support.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCache;
import dev.picket.testkit.Servers;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import javax.cache.configuration.MutableConfiguration;
import javax.management.JMException;
import javax.management.ObjectName;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Delivery of other instances' events, and the reporting of lost events. */
@Timeout(300)
class EventsTest {
  /**
   * Each update event carries two values of 512 KiB: 48 MiB in total, against a retention limit of
   * 32 MiB.
   */
  private static final int UPDATE_COUNT = 48;

  private static final String PADDING = "x".repeat(512 * 1024);

  private final String name = "events-" + UUID.randomUUID();
  private final Properties settings = Servers.shared().settings(name);
  private final BlockingListener listener = new BlockingListener();
  @AutoClose private final LogCapture log = new LogCapture();
  @AutoClose private final InProcessInstance writer = InProcessInstance.open(settings);

  @Test
  void onlyListenerThatRequiresOldValuesReceivesThem() {
    try (var other = InProcessInstance.open(settings)) {
      var oldValueListener = new BlockingListener();
      registerListenerOn(other)
          .registerCacheEntryListener(
              oldValueListener.newConfiguration().setOldValueRequired(true));
      writer.getOrCreateCache(name).put("k", "old");
      writer.getOrCreateCache(name).put("k", "new");
      waitUntil(() ->
          assertThat(List.of(listener, oldValueListener))
              .allMatch(l -> l.receivedEvents.size() == 1));
      assertThat(oldValueListener.receivedEvents.getFirst().getOldValue()).isEqualTo("old");
      assertThat(listener.receivedEvents.getFirst().getValue()).isEqualTo("new");
      assertThat(listener.receivedEvents.getFirst().isOldValueAvailable()).isFalse();
    }
  }

  @Test
  void eventsLostBySlowListenerAreLoggedAndCounted() {
    try (var other = InProcessInstance.open(settings)) {
      listener.released = new CompletableFuture<>();
      registerListenerOn(other);
      try {
        writePastRetentionLimit();
        waitUntil(() -> assertThat(readLostEventCount()).isPositive());
      } finally {
        listener.released.complete(true);
      }
      assertEachUpdateIsReceivedOrCounted();
      assertThat(log.messages).anyMatch(text -> text.contains(name) && text.contains("backlog"));
    }
  }

  @Test
  void eventsLostDuringPartitionAreLoggedAndCounted() {
    try (var proxies = Servers.shared().proxied();
        var other = InProcessInstance.open(proxies.settings(name))) {
      writer.getOrCreateCache(name).put("ready", "yes");
      registerListenerOn(other);
      proxies.redis().cut();
      writePastRetentionLimit();
      proxies.redis().heal();
      waitUntil(() -> assertThat(readLostEventCount()).isPositive());
      assertEachUpdateIsReceivedOrCounted();
      assertThat(log.messages).anyMatch(text -> text.contains("missed"));
    }
  }

  private PicketCache<String, String> registerListenerOn(InProcessInstance instance) {
    return instance.getOrCreateCache(
        name,
        new MutableConfiguration<String, String>()
            .setStatisticsEnabled(true)
            .addCacheEntryListenerConfiguration(listener.newConfiguration()));
  }

  private void writePastRetentionLimit() {
    for (int i = 0; i <= UPDATE_COUNT; i++) {
      writer.getOrCreateCache(name).put("k", "%03d".formatted(i) + PADDING);
    }
  }

  private void assertEachUpdateIsReceivedOrCounted() {
    waitUntil(() ->
        assertThat(listener.receivedEvents.size() + readLostEventCount())
            .isGreaterThanOrEqualTo(UPDATE_COUNT));
    List<String> numbers =
        listener.receivedEvents.stream().map(event -> event.getValue().substring(0, 3)).toList();
    assertThat(numbers).isSorted().doesNotHaveDuplicates().hasSizeLessThan(UPDATE_COUNT);
  }

  private long readLostEventCount() throws JMException {
    var server = ManagementFactory.getPlatformMBeanServer();
    var pattern = new ObjectName("javax.cache:type=CacheStatistics,Cache=" + name + ",*");
    return (Long)
        server.getAttribute(server.queryNames(pattern, null).iterator().next(), "LostEvents");
  }

  private static void waitUntil(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
  }

  private static final class LogCapture extends Handler implements AutoCloseable {
    final List<String> messages = new CopyOnWriteArrayList<>();
    private final Logger logger = Logger.getLogger("dev.picket");

    LogCapture() {
      logger.addHandler(this);
    }

    @Override
    public void publish(LogRecord record) {
      messages.add(record.getMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
      logger.removeHandler(this);
    }
  }
}
