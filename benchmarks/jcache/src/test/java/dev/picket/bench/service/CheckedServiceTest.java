package dev.picket.bench.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.Provider;
import dev.picket.bench.workload.Callbacks;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryRemovedListener;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Uses local caches as instances. They do not invalidate each other, so their reads can be stale.
 */
class CheckedServiceTest {
  private static final int KEY_INDEX = 9;

  @AutoClose private final CacheClient client = CacheClient.of(Provider.PICKET);
  private final VersionedSource source = VersionedSource.createTemporary(KEY_INDEX + 1);
  private final CheckedService service = new CheckedService(source);
  private final Cache<Object, Object> reader = openCache("reader", source);

  @Test
  void countsReadOfOldVersionAfterCompletedUpdate() {
    service.readKey(reader, KEY_INDEX);
    service.updateKey(openCache("writer", source), KEY_INDEX);
    service.readKey(reader, KEY_INDEX);
    service.readKey(reader, KEY_INDEX - 1);

    assertThat(service.readCount).hasValue(3);
    assertThat(service.staleReadCount).hasValue(1);
  }

  @Test
  void acceptsReloadedVersion() {
    service.readKey(reader, KEY_INDEX);
    service.updateKey(reader, KEY_INDEX);
    service.readKey(reader, KEY_INDEX);
    service.readKey(reader, KEY_INDEX);

    assertThat(service.staleReadCount).hasValue(0);
    assertThat(source.getLoadCount()).isEqualTo(2);
  }

  @Test
  void acceptsOldVersionUntilRemovalReturns() {
    service.readKey(reader, KEY_INDEX);
    Cache<Object, Object> writer = openCache("writer", source);
    service.readKey(writer, KEY_INDEX);
    CacheEntryRemovedListener<Object, Object> listener = _ -> service.readKey(reader, KEY_INDEX);
    writer.registerCacheEntryListener(
        new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, true));

    service.updateKey(writer, KEY_INDEX);

    assertThat(service.readCount).hasValue(3);
    assertThat(service.staleReadCount).hasValue(0);
  }

  @Test
  void acceptsOldVersionIfReadBeganBeforeUpdate() {
    Callbacks.SingleKeyLoader racingLoader =
        key -> {
          Object oldValue = source.load(key);
          service.updateKey(reader, KEY_INDEX);
          return oldValue;
        };
    Cache<Object, Object> slowReader = openCache("slow", racingLoader);

    service.readKey(slowReader, KEY_INDEX);
    assertThat(service.staleReadCount).hasValue(0);
    service.readKey(slowReader, KEY_INDEX);
    assertThat(service.staleReadCount).hasValue(1);
  }

  private Cache<Object, Object> openCache(String name, Callbacks.SingleKeyLoader loader) {
    return client.openCache(name, Deployment.SMALL_OBJECTS.withLoader(loader));
  }
}
