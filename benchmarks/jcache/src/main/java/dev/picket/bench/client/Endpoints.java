package dev.picket.bench.client;

import dev.picket.testkit.Servers;
import java.net.URI;
import java.util.EnumMap;
import java.util.Map;
import java.util.Properties;
import redis.clients.jedis.RedisClient;

/** A client's server addresses and namespace: those of the worker, except for {@code overrides}. */
public record Endpoints(Map<WorkerEnvironment, String> overrides) {
  public static final Endpoints DEFAULT = new Endpoints(Map.of());

  public String get(WorkerEnvironment setting) {
    return overrides.get(setting) instanceof String value ? value : setting.get();
  }

  public Endpoints with(WorkerEnvironment setting, String value) {
    Map<WorkerEnvironment, String> copy = new EnumMap<>(WorkerEnvironment.class);
    copy.putAll(overrides);
    copy.put(setting, value);
    return new Endpoints(copy);
  }

  public RedisClient openRedis() {
    return RedisClient.create(URI.create(get(WorkerEnvironment.REDIS)));
  }

  /** Returns the settings that connect Picket to the servers of {@code provider}. */
  Properties createPicketSettings(Provider provider) {
    Properties settings = createServerSettings(provider);
    if (provider == Provider.PICKET_ROW_CACHE) {
      settings.setProperty("picket.row-cache-size", "128M");
    }
    if (overrides.get(WorkerEnvironment.PARTITIONS) instanceof String count) {
      settings.setProperty("picket.redis.partitions", count);
    }
    return settings;
  }

  private Properties createServerSettings(Provider provider) {
    if (provider.usesCql()) {
      return new Servers(
              get(WorkerEnvironment.REDIS),
              get(WorkerEnvironment.CQL),
              get(WorkerEnvironment.DATACENTER))
          .settings(get(WorkerEnvironment.NAMESPACE));
    }
    var settings = new Properties();
    if (provider.usesNetwork()) {
      settings.setProperty("picket.namespace", get(WorkerEnvironment.NAMESPACE));
      settings.setProperty("picket.redis.url", get(WorkerEnvironment.REDIS));
    }
    return settings;
  }
}
