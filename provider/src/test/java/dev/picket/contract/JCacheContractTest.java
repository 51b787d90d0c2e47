package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.sleepPastTtl;
import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.SHORT_TTL;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newExpiryPolicy;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static dev.picket.contract.support.CacheConfigs.toJCacheDuration;
import static dev.picket.contract.support.CacheConfigs.withWriteThrough;
import static javax.cache.expiry.Duration.ETERNAL;
import static javax.cache.expiry.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingListener;
import dev.picket.contract.support.RecordingWriter;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryListenerException;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CacheWriterException;
import javax.cache.integration.CompletionListener;
import javax.cache.processor.EntryProcessorException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** JCache behaviour that the TCK does not test. */
@ParameterizedClass
@EnumSource(
    value = Deployment.class,
    names = {"LOCAL", "SHARED", "REDIS_ALONE"})
class JCacheContractTest extends AbstractContractTest {
  private final CountingLoader loader = new CountingLoader();
  private final RecordingWriter writer = new RecordingWriter();

  @Test
  void zeroExpiryOnCreationStoresNothingAndFiresNothing() {
    var cache =
        fixture.createCache(
            newConfig()
                .setExpiryPolicyFactory(newExpiryPolicy(() -> ZERO, () -> null, () -> null)));
    var listener = RecordingListener.registerOn(cache);
    cache.put("k", "v");
    cache.putAll(Map.of("l", "v"));
    assertThat(cache.get("m", _ -> "v")).isEqualTo("v");
    assertThat(cache.getAll(Set.of("k", "l", "m"))).isEmpty();
    assertThat(listener.getEvents()).isEmpty();
  }

  @Test
  void zeroExpiryOnUpdateFiresUpdated() {
    var cache =
        fixture.createCache(
            newConfig()
                .setExpiryPolicyFactory(newExpiryPolicy(() -> ETERNAL, () -> null, () -> ZERO)));
    var listener = RecordingListener.registerOn(cache);
    cache.put("k", "1");
    cache.put("k", "2");
    assertThat(listener.getEvents()).startsWith("CREATED k 1", "UPDATED k 1>2");
    assertThat(cache.get("k")).isNull();
  }

  @Test
  void throwingExpiryPolicyDoesNotFailCall() {
    var creating =
        fixture.createCache(
            newConfig()
                .setExpiryPolicyFactory(
                    newExpiryPolicy(
                        CountingLoader::throwInjectedException, () -> null, () -> null)));
    assertThatNoException().isThrownBy(() -> creating.put("k", "1"));

    var cache =
        fixture.createCache(
            newConfig()
                .setExpiryPolicyFactory(
                    newExpiryPolicy(
                        () -> ETERNAL,
                        CountingLoader::throwInjectedException,
                        CountingLoader::throwInjectedException)));
    cache.put("k", "1");
    assertThat(cache.get("k")).isEqualTo("1");
    cache.put("k", "2");
    assertThat(cache.get("k")).isEqualTo("2");
  }

  @Test
  void readThroughUsesTheCreationExpiry() {
    var cache =
        fixture.createCache(
            newReadThroughConfig(loader)
                .setExpiryPolicyFactory(
                    newExpiryPolicy(
                        () -> toJCacheDuration(SHORT_TTL), () -> ETERNAL, () -> ETERNAL)));
    assertThat(cache.get("k")).isEqualTo("loaded k");
    sleepPastTtl(SHORT_TTL);
    assertThat(cache.containsKey("k")).isFalse();
  }

  @Test
  void throwingLoaderCountsAsMiss() throws JMException {
    var cache = fixture.createCache(newReadThroughConfig(loader).setStatisticsEnabled(true));
    loader.setLoadFunction(_ -> CountingLoader.throwInjectedException());
    assertThatThrownBy(() -> cache.get("k"))
        .isInstanceOf(CacheLoaderException.class)
        .cause()
        .isInstanceOf(CountingLoader.InjectedException.class);
    assertThat(readStatistic(cache, "CacheMisses")).isEqualTo(1);
    assertThat(readStatistic(cache, "CacheHits")).isZero();
  }

  @Test
  void nullFromLoaderCountsAsMiss() throws JMException {
    var cache = fixture.createCache(newReadThroughConfig(loader).setStatisticsEnabled(true));
    var listener = RecordingListener.registerOn(cache);
    loader.setLoadFunction(_ -> null);
    assertThat(cache.get("k")).isNull();
    assertThat(cache.getAll(Set.of("k"))).isEmpty();
    assertThat(cache.containsKey("k")).isFalse();
    assertThat(loader.getLoadCount()).isEqualTo(2);
    assertThat(readStatistic(cache, "CacheMisses")).isEqualTo(2);
    assertThat(listener.getEvents()).isEmpty();
  }

  @Test
  void loadAllCallsItsListenerExactlyOnce() {
    var cache = fixture.createCache(newReadThroughConfig(loader));
    var calls = new CopyOnWriteArrayList<String>();
    loader.setLoadFunction(
        key -> key.equals("bad") ? CountingLoader.throwInjectedException() : key);
    cache.loadAll(Set.of("a", "b"), false, newCompletionListener("good", calls));
    cache.loadAll(Set.of("c", "bad"), true, newCompletionListener("bad", calls));
    cache.loadAll(Set.of(), false, newCompletionListener("empty", calls));
    fixture
        .createCache(newConfig())
        .loadAll(Set.of("a"), false, newCompletionListener("no loader", calls));

    waitUntil(() -> assertThat(calls).hasSizeGreaterThanOrEqualTo(4));
    sleepPastTtl(SHORT_TTL);
    assertThat(calls)
        .containsExactlyInAnyOrder("good", "bad: CacheLoaderException", "empty", "no loader");
  }

  @Test
  void existsDoesNotLoadButGetValueDoes() {
    var cache = fixture.createCache(newReadThroughConfig(loader));
    assertThat(cache.<Boolean>invoke("k", (entry, _) -> entry.exists())).isFalse();
    assertThat(loader.getLoadCount()).isZero();
    assertThat(cache.<String>invoke("k", (entry, _) -> entry.getValue())).isEqualTo("loaded k");
    assertThat(cache.containsKey("k")).isTrue();
  }

  @Test
  void removeThenSetInAProcessorIsOneUpdate() {
    var cache = fixture.createCache(withWriteThrough(newConfig(), writer));
    cache.put("k", "1");
    var listener = RecordingListener.registerOn(cache);
    cache.invoke(
        "k",
        (entry, _) -> {
          entry.remove();
          entry.setValue("2");
          return null;
        });
    assertThat(listener.getEvents()).containsExactly("UPDATED k 1>2");
    assertThat(writer.getCalls()).containsExactly("write k 1", "write k 2");
  }

  @Test
  void invokeAllIsolatesFailuresPerKey() {
    var cache = fixture.createCache(newConfig());
    var outcomes =
        cache.<String>invokeAll(
            Set.of("a", "bad", "z"),
            (entry, _) -> {
              entry.setValue("set");
              return entry.getKey().equals("bad")
                  ? CountingLoader.throwInjectedException()
                  : "done";
            });
    assertThat(outcomes.get("a").get()).isEqualTo("done");
    assertThat(outcomes.get("z").get()).isEqualTo("done");
    assertThatThrownBy(() -> outcomes.get("bad").get())
        .isInstanceOf(EntryProcessorException.class)
        .cause()
        .isInstanceOf(CountingLoader.InjectedException.class);
    assertThat(cache.getAll(Set.of("a", "bad", "z"))).containsOnlyKeys("a", "z");
  }

  @Test
  void processorExceptionIsWrappedOnce() {
    var cache = fixture.createCache(newConfig());
    var cause = new CountingLoader.InjectedException();
    for (RuntimeException thrown : List.of(cause, new EntryProcessorException(cause))) {
      assertThatThrownBy(() ->
              cache.invoke(
                  "k",
                  (_, _) -> {
                    throw thrown;
                  }))
          .isInstanceOf(EntryProcessorException.class)
          .cause()
          .isSameAs(cause);
    }
  }

  @Test
  void removingAnAbsentKeyCallsTheWriterAndFiresNothing() {
    var cache = fixture.createCache(withWriteThrough(newConfig(), writer));
    var listener = RecordingListener.registerOn(cache);
    assertThat(cache.remove("a")).isFalse();
    assertThat(cache.getAndRemove("b")).isNull();
    cache.removeAll(Set.of("c"));
    assertThat(writer.getCalls()).containsExactly("delete a", "delete b", "delete c");
    assertThat(listener.getEvents()).isEmpty();
  }

  @Test
  void uncopyableValueFailsBeforeWriterIsCalled() {
    var cache =
        fixture.createCache(
            new MutableConfiguration<String, Object>()
                .setWriteThrough(true)
                .setCacheWriterFactory(() -> writer));
    cache.put("k", "old");
    var uncopyable = new ArrayList<>(List.of(new Object()));
    List<Runnable> writes =
        List.of(
            () -> cache.put("k", uncopyable),
            () -> cache.putAll(Map.of("k", uncopyable)),
            () -> cache.replace("k", uncopyable),
            () ->
                cache.invoke(
                    "k",
                    (entry, _) -> {
                      entry.setValue(uncopyable);
                      return null;
                    }));
    for (Runnable write : writes) {
      assertThatThrownBy(write::run).hasStackTraceContaining("java.lang.Object");
    }
    assertThat(writer.getCalls()).containsExactly("write k old");
    assertThat(cache.get("k")).isEqualTo("old");
  }

  @Test
  void failingWriterChangesNothing() {
    var cache = fixture.createCache(withWriteThrough(newConfig(), writer));
    cache.put("k", "old");
    var listener = RecordingListener.registerOn(cache);
    writer.onCall(CountingLoader::throwInjectedException);
    List<Runnable> writes =
        List.of(
            () -> cache.put("k", "new"),
            () -> cache.putIfAbsent("absent", "new"),
            () -> cache.putAll(Map.of("k", "new", "absent", "new")),
            () -> cache.replace("k", "old", "new"),
            () -> cache.remove("k"),
            () -> cache.removeAll(Set.of("k")),
            cache::removeAll);
    for (Runnable write : writes) {
      assertThatThrownBy(write::run).isInstanceOf(CacheWriterException.class);
      assertThat(cache.getAll(Set.of("k", "absent"))).isEqualTo(Map.of("k", "old"));
    }
    assertThat(listener.getEvents()).isEmpty();
  }

  @Test
  void throwingSynchronousListenerDoesNotUndoChange() {
    var cache = fixture.createCache(newConfig());
    RecordingListener.registerOn(cache).onEvent(_ -> CountingLoader.throwInjectedException());
    var other = RecordingListener.registerOn(cache);
    assertThatThrownBy(() -> cache.put("k", "v")).isInstanceOf(CacheEntryListenerException.class);
    assertThat(cache.get("k")).isEqualTo("v");
    other.awaitEvents("CREATED k v");
  }

  @Test
  void throwingFilterSkipsOnlyItsListener() {
    var cache = fixture.createCache(newConfig());
    var filtered = new RecordingListener();
    cache.registerCacheEntryListener(
        filtered
            .newConfiguration()
            .setCacheEntryEventFilterFactory(
                () -> _ -> CountingLoader.<Boolean>throwInjectedException()));
    var other = RecordingListener.registerOn(cache);
    cache.put("k", "v");
    assertThat(cache.get("k")).isEqualTo("v");
    assertThat(filtered.getEvents()).isEmpty();
    assertThat(other.getEvents()).containsExactly("CREATED k v");
  }

  @Test
  void closingAnOldHandleDoesNotCloseANewCacheOfTheSameName() {
    var closed = fixture.createCache(newConfig());
    closed.close();
    var reopened = fixture.createNamedCache(fixture.getManagerA(), closed.getName(), newConfig());
    reopened.put("k", "v");
    closed.close();
    assertThat(reopened.isClosed()).isFalse();
    assertThat(fixture.getManagerA().getCache(closed.getName()).get("k")).isEqualTo("v");
  }

  @Test
  void getCacheManagerAfterCloseReturnsNewManager() {
    var closed = fixture.newManager();
    closed.close();
    var reopened = fixture.newManager(closed.getURI(), closed.getClassLoader());
    closed.close();
    assertThat(reopened).isNotSameAs(closed);
    assertThat(reopened.isClosed()).isFalse();
    assertThat(fixture.newManager(closed.getURI(), closed.getClassLoader())).isSameAs(reopened);
  }

  private static CompletionListener newCompletionListener(String name, List<String> calls) {
    return new CompletionListener() {
      @Override
      public void onCompletion() {
        calls.add(name);
      }

      @Override
      public void onException(Exception e) {
        calls.add(name + ": " + e.getClass().getSimpleName());
      }
    };
  }

  private static long readStatistic(Cache<?, ?> cache, String attribute) throws JMException {
    var server = ManagementFactory.getPlatformMBeanServer();
    var beans =
        server.queryNames(
            new ObjectName("javax.cache:type=CacheStatistics,Cache=" + cache.getName() + ",*"),
            null);
    assertThat(beans).hasSize(1);
    return (Long) server.getAttribute(beans.iterator().next(), attribute);
  }
}
