package dev.picket.production;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.picket.PicketCache;
import dev.picket.PicketCachingProvider;
import dev.picket.internal.util.PeriodicTask;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ConcurrentLinkedDeque;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.assertj.core.api.AbstractStringAssert;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** One test's instances and servers, closed in reverse order, and their log. */
final class DeploymentFixture implements AutoCloseable {
  /** Part of every password in these tests, so that a leaked password is detected. */
  static final String SECRET = "s3cret";

  /** With {@code -Dtimed}, on an idle machine, the documented time limits are not scaled. */
  static final boolean TIMED = Boolean.getBoolean("timed");

  private final LogCapture logCapture = new LogCapture();
  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();

  static Duration scaleTimeLimit(Duration documentedLimit) {
    return documentedLimit.multipliedBy(TIMED ? 1 : 8);
  }

  /** Retries {@code assertion} until it passes. Under load, any call may fail with a timeout. */
  static void waitUntil(ThrowingRunnable assertion) {
    Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .atMost(Duration.ofSeconds(60))
        .ignoreExceptionsInstanceOf(CacheException.class)
        .untilAsserted(assertion);
  }

  /** Returns a copy with more settings, each {@code name=value} under {@code picket}. */
  static Properties withSettings(Properties base, String... settings) {
    var copy = new Properties();
    copy.putAll(base);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      copy.setProperty("picket." + parts[0], parts[1]);
    }
    return copy;
  }

  <T extends AutoCloseable> T register(T resource) {
    resources.push(resource);
    return resource;
  }

  /**
   * Opens an instance. Each has its own provider, since one provider opens its managers
   * sequentially.
   */
  CacheManager openManager(Properties settings) {
    Thread thread = Thread.currentThread();
    ClassLoader originalLoader = thread.getContextClassLoader();
    register(() -> thread.setContextClassLoader(originalLoader));
    thread.setContextClassLoader(logCapture);
    return register(new PicketCachingProvider().getCacheManager(null, logCapture, settings));
  }

  /** Opens an instance, and creates the cache that these tests use. */
  @SuppressWarnings("unchecked")
  PicketCache<String, String> openCache(Properties settings) {
    return openManager(settings)
        .createCache("orders", new MutableConfiguration<String, String>())
        .unwrap(PicketCache.class);
  }

  /** Asserts that {@code settings} fail start-up, and returns an assertion on the message. */
  AbstractStringAssert<?> assertStartupFails(Properties settings) {
    CacheException failure =
        catchThrowableOfType(CacheException.class, () -> openManager(settings));
    assertThat(failure).as("the start-up error; the log has %s", getLogLines()).isNotNull();
    var trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain(SECRET);
    return assertThat(failure.getMessage());
  }

  /** Returns the class loader of this fixture's managers and their threads. */
  ClassLoader getClassLoader() {
    return logCapture;
  }

  List<String> getLogLines() {
    return logCapture.getLines();
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
    assertThat(getLogLines())
        .noneMatch(line -> line.contains(SECRET) || line.contains(PeriodicTask.FAILURE_MESSAGE));
  }
}
