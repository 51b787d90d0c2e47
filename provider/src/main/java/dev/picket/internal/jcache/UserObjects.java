package dev.picket.internal.jcache;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.util.Closeables;
import java.util.ArrayList;
import java.util.List;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Factory;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/** The policy, the loader and the writer that the factories of a cache's configuration create. */
final class UserObjects implements AutoCloseable {
  final ExpiryPolicy policy;
  final @Nullable CacheLoader<Object, Object> loader;
  final @Nullable CacheWriter<Object, Object> writer;
  private final List<Object> created = new ArrayList<>();

  /** If a factory throws, this closes the objects of the earlier ones. */
  @SuppressWarnings("unchecked") // The components treat keys and values as objects.
  UserObjects(String cacheName, CompleteConfiguration<?, ?> configuration) {
    try {
      policy =
          requireNonNull(
              createObject(configuration.getExpiryPolicyFactory()),
              () -> "The ExpiryPolicy factory of cache '%s' returned null".formatted(cacheName));
      loader = (CacheLoader<Object, Object>) createObject(configuration.getCacheLoaderFactory());
      writer = (CacheWriter<Object, Object>) createObject(configuration.getCacheWriterFactory());
    } catch (RuntimeException | Error e) {
      created.forEach(Closeables::closeIfCloseable);
      throw e;
    }
  }

  private <T> @Nullable T createObject(@Nullable Factory<T> factory) {
    T object = factory == null ? null : factory.create();
    if (object != null) {
      created.add(object);
    }
    return object;
  }

  @Override
  public void close() {
    created.reversed().forEach(Closeables::closeIfCloseable);
  }
}
