package dev.picket.bench.service;

import dev.picket.bench.client.CacheClient;
import dev.picket.bench.client.Endpoints;
import dev.picket.bench.client.Provider;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.Preconditions;
import dev.picket.bench.workload.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import javax.cache.Cache;

/** One cache in one namespace, for which any number of instances can be started. */
record Deployment(Provider provider, Endpoints endpoints, String cacheName, CacheSpec spec) {
  static final CacheSpec SMALL_OBJECTS = CacheSpec.of(ValueKind.SMALL);
  static final CacheSpec READ_THROUGH = SMALL_OBJECTS.with(CacheSpec.Feature.LOADER);

  /** Uses a new namespace, so that no instance of an earlier case is a member. */
  static Deployment create(Provider provider, CacheSpec spec) {
    return new Deployment(
        provider,
        Endpoints.DEFAULT.with(WorkerEnvironment.NAMESPACE, "bench-" + UUID.randomUUID()),
        CacheClient.createCacheName(spec),
        spec);
  }

  /** Returns the same deployment with other addresses for its servers. */
  Deployment withEndpoints(Endpoints other) {
    return new Deployment(provider, other, cacheName, spec);
  }

  /** Starts {@code count} instances, each of which has written and read a key of its own. */
  Instances startInstances(int count) {
    var instances = new Instances(new ArrayList<>(), new ArrayList<>());
    try {
      for (int i = 0; i < count; i++) {
        CacheClient client = CacheClient.of(provider, endpoints);
        instances.clients.add(client);
        Cache<Object, Object> cache = client.openCache(cacheName, spec);
        instances.caches.add(cache);
        String key = "instance-" + UUID.randomUUID();
        cache.put(key, spec.value().createValue(0));
        Preconditions.requireHit(cache.get(key));
      }
      return instances;
    } catch (RuntimeException e) {
      instances.close();
      throw e;
    }
  }

  /** Cache managers in this JVM, each with its own connections, and their handles of the cache. */
  record Instances(List<CacheClient> clients, List<Cache<Object, Object>> caches)
      implements Resource {
    /** Distributes threads over the instances, round-robin. */
    Cache<Object, Object> getCache(int threadIndex) {
      return caches.get(threadIndex % caches.size());
    }

    /** Deletes the cache's entries from the servers. */
    void destroyCache() {
      clients.getFirst().destroyCache(caches.getFirst());
    }

    @Override
    public void close() {
      // Concurrently, since a client can take seconds to shut down.
      clients.stream()
          .map(client -> CompletableFuture.runAsync(client::close, Thread.ofPlatform()::start))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }
}
