package dev.picket.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketCachingProvider;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import javax.cache.CacheManager;
import javax.cache.configuration.Factory;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheLoader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A cache or a listener that cannot be created leaves none of the user's objects open. */
class FailedCreationTest {
  @AutoClose private final CacheManager manager = new PicketCachingProvider().getCacheManager();
  private final List<Class<?>> closedTypes = new ArrayList<>();

  /** Returns a factory whose objects record their {@code close}, and return null otherwise. */
  @SuppressWarnings("unchecked")
  private <T> Factory<T> createRecordingFactory(Class<?> type) {
    return () ->
        (T)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {type, AutoCloseable.class},
                (_, method, _) -> {
                  if (method.getName().equals("close")) {
                    closedTypes.add(type);
                  }
                  return null;
                });
  }

  private static <T> Factory<T> createFailingFactory() {
    return () -> {
      throw new IllegalStateException("factory failed");
    };
  }

  @Test
  void failingWriterFactoryClosesThePolicyAndTheLoader() {
    var configuration =
        new MutableConfiguration<String, String>()
            .setExpiryPolicyFactory(createRecordingFactory(ExpiryPolicy.class))
            .setCacheLoaderFactory(createRecordingFactory(CacheLoader.class))
            .setCacheWriterFactory(createFailingFactory());

    assertThatThrownBy(() -> manager.createCache("c", configuration)).hasMessage("factory failed");

    assertThat(closedTypes).containsExactlyInAnyOrder(ExpiryPolicy.class, CacheLoader.class);
    assertThat(manager.getCacheNames()).isEmpty();
  }

  @Test
  void failingFilterFactoryClosesTheListenerAndTheLoader() {
    var configuration =
        new MutableConfiguration<String, String>()
            .setCacheLoaderFactory(createRecordingFactory(CacheLoader.class))
            .addCacheEntryListenerConfiguration(
                new MutableCacheEntryListenerConfiguration<String, String>(
                    createRecordingFactory(CacheEntryCreatedListener.class),
                    createFailingFactory(),
                    false,
                    true));

    assertThatThrownBy(() -> manager.createCache("c", configuration)).hasMessage("factory failed");

    assertThat(closedTypes)
        .containsExactlyInAnyOrder(CacheEntryCreatedListener.class, CacheLoader.class);
  }
}
