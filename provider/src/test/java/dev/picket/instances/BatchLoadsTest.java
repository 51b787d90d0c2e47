package dev.picket.instances;

import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketCache;
import dev.picket.testkit.Servers;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * How read-through and {@code getAll} on either instance interact with a load that {@code loadAll}
 * started.
 */
@ParameterizedClass
@ValueSource(strings = {"local", "shared"})
@Timeout(120)
class BatchLoadsTest {
  private final AtomicInteger loadCount = new AtomicInteger();
  private final CompletableFuture<Boolean> loading = new CompletableFuture<>();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final InProcessInstance first;
  private final InProcessInstance second;
  private final PicketCache<String, String> a;
  private final PicketCache<String, String> b;

  BatchLoadsTest(String mode) {
    Properties settings = mode.equals("local") ? new Properties() : Servers.shared().settings();
    settings.setProperty("picket.defaults.load-wait", "1h");
    first = InProcessInstance.open(settings);
    second = mode.equals("local") ? first : InProcessInstance.open(settings);
    var config =
        new MutableConfiguration<String, String>()
            .setReadThrough(true)
            .setCacheLoaderFactory(Loader::new);
    a = first.getOrCreateCache("c", config);
    b = second.getOrCreateCache("c", config);
    a.put("ready", "yes");
  }

  @AfterEach
  void closeInstances() {
    released.complete(true);
    first.close();
    second.close();
  }

  @Test
  void readersAndOtherLoadAllCallsShareLoad() throws Exception {
    Future<Void> firstLoadAll = loadAll(a);
    loading.get();
    Future<Void> other = loadAll(b);
    var batch = supplyAsync(() -> b.getAll(Set.of("k")));
    var single = supplyAsync(() -> b.get("k"));
    assertThatThrownBy(() -> single.get(200, MILLISECONDS)).isInstanceOf(TimeoutException.class);
    released.complete(true);
    firstLoadAll.get();
    other.get();
    assertThat(single.get()).isEqualTo("load 1");
    assertThat(batch.get()).containsEntry("k", "load 1");
    assertThat(loadCount).hasValue(1);
  }

  @Test
  void supersededLoadIsNotSharedWithLaterReaders() throws Exception {
    Future<Void> firstLoadAll = loadAll(a);
    loading.get();
    b.remove("k");
    assertThat(a.getAll(Set.of("k"))).containsEntry("k", "load 2");
    assertThat(b.get("k")).isEqualTo("load 2");
    released.complete(true);
    firstLoadAll.get();
    assertThat(a.get("k")).isEqualTo("load 2");
  }

  private static Future<Void> loadAll(PicketCache<String, String> cache) {
    var done = new CompletionListenerFuture();
    cache.loadAll(Set.of("k"), false, done);
    return done;
  }

  /** Numbers its loads, and blocks the first until {@code released} completes. */
  private final class Loader implements CacheLoader<String, String> {
    @Override
    public String load(String key) {
      int load = loadCount.incrementAndGet();
      if (load == 1) {
        loading.complete(true);
        released.join();
      }
      return "load " + load;
    }

    @Override
    public Map<String, String> loadAll(Iterable<? extends String> keys) {
      var values = new HashMap<String, String>();
      keys.forEach(key -> values.put(key, load(key)));
      return values;
    }
  }
}
