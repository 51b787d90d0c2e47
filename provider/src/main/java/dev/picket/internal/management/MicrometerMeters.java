package dev.picket.internal.management;

import static java.util.Objects.requireNonNull;

import dev.picket.EntryReport;
import dev.picket.PicketManager;
import dev.picket.PicketStatisticsMXBean;
import dev.picket.Status;
import dev.picket.internal.stats.CallRecorder;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Keeps one manager's meters in one Micrometer registry. */
public final class MicrometerMeters implements CacheLifecycleListener {
  private record CounterSpec(
      String name, Tags tags, ToDoubleFunction<PicketStatisticsMXBean> value) {
    CounterSpec(String name, ToDoubleFunction<PicketStatisticsMXBean> value) {
      this(name, Tags.empty(), value);
    }
  }

  private record CacheMeters(List<Meter> ownMeters, List<Meter.Id> standardIds) {}

  private static final List<CounterSpec> COUNTERS =
      List.of(
          new CounterSpec("hits", Tags.of("tier", "memory"), PicketStatisticsMXBean::getMemoryHits),
          new CounterSpec("hits", Tags.of("tier", "scylla"), PicketStatisticsMXBean::getScyllaHits),
          new CounterSpec("hits.past.soft.ttl", PicketStatisticsMXBean::getHitsPastSoftTtl),
          new CounterSpec("misses", PicketStatisticsMXBean::getCacheMisses),
          new CounterSpec("puts", PicketStatisticsMXBean::getCachePuts),
          new CounterSpec("removals", PicketStatisticsMXBean::getCacheRemovals),
          new CounterSpec("evictions", PicketStatisticsMXBean::getCacheEvictions),
          new CounterSpec("loads", PicketStatisticsMXBean::getLoads),
          new CounterSpec("load.failures", PicketStatisticsMXBean::getLoadFailures),
          new CounterSpec("refreshes", PicketStatisticsMXBean::getRefreshes),
          new CounterSpec("refresh.failures", PicketStatisticsMXBean::getRefreshFailures),
          new CounterSpec("decode.misses", PicketStatisticsMXBean::getDecodeMisses),
          new CounterSpec("uncacheable.calls", PicketStatisticsMXBean::getUncacheableCalls),
          new CounterSpec("lost.events", PicketStatisticsMXBean::getLostEvents));

  private final PicketManager manager;
  private final MeterRegistry registry;
  private final Tags tags;
  private final Function<String, Tags> standardTags;
  private final List<Meter> instanceMeters = new ArrayList<>();
  private final Map<StatisticsBean, CacheMeters> cacheMeters = new HashMap<>();
  private final Map<String, Meter> peerMeters = new HashMap<>();

  public MicrometerMeters(
      PicketManager manager, MeterRegistry registry, Function<String, Tags> standardTags) {
    this.manager = manager;
    this.standardTags = standardTags;
    this.registry = registry;
    tags = Tags.of("manager", manager.getURI().toString());
    if (manager.status() instanceof Status.Shared shared) {
      registerFlag("picket.server.up", tags.and("server", "redis"), s -> s.redisProblem() == null);
      if (shared.rowTier() == EntryReport.Tier.SCYLLA) {
        registerFlag(
            "picket.server.up", tags.and("server", "scylla"), s -> s.scyllaProblem() == null);
      }
      // Maps the tag peer of the other instances' meters to this instance's scrape target.
      registerGauge("picket.identity", tags.and("peer", shared.instance()), _ -> 1);
      registerFlag("picket.writable", tags, Status.Shared::writable);
      registerFlag("picket.leased", tags, Status.Shared::leased);
      registerGauge("picket.doubts", tags, Status.Shared::doubts);
      instanceMeters.add(
          registerTimeCounter("picket.acknowledgement.wait", tags, s -> toSeconds(s.waited())));
    }
  }

  private void registerFlag(String name, Tags meterTags, Predicate<Status.Shared> test) {
    registerGauge(name, meterTags, status -> test.test(status) ? 1 : 0);
  }

  private void registerGauge(String name, Tags meterTags, ToDoubleFunction<Status.Shared> value) {
    instanceMeters.add(
        Gauge.builder(name, manager, toManagerFunction(value)).tags(meterTags).register(registry));
  }

  private Meter registerTimeCounter(
      String name, Tags meterTags, ToDoubleFunction<Status.Shared> value) {
    return FunctionCounter.builder(name, manager, toManagerFunction(value))
        .tags(meterTags)
        .baseUnit("seconds")
        .register(registry);
  }

  private static double toSeconds(Duration duration) {
    return duration.toNanos() / 1e9;
  }

  private static ToDoubleFunction<PicketManager> toManagerFunction(
      ToDoubleFunction<Status.Shared> value) {
    return manager -> value.applyAsDouble((Status.Shared) manager.status());
  }

  @Override
  public synchronized void onCacheOpened(
      String cache, StatisticsBean statistics, CallRecorder calls) {
    Tags meterTags = tags.and("cache", cache);
    List<Meter> meters = new ArrayList<>();
    for (CounterSpec counter : COUNTERS) {
      meters.add(
          FunctionCounter.builder("picket.cache." + counter.name, statistics, counter.value)
              .tags(meterTags.and(counter.tags))
              .register(registry));
    }
    meters.add(
        Gauge.builder("picket.cache.memory", statistics, PicketStatisticsMXBean::getMemoryUsed)
            .tags(meterTags)
            .baseUnit("bytes")
            .register(registry));
    var timers = new CallTimers(registry, meterTags, calls.getMode());
    calls.addListener(timers);
    meters.addAll(timers.getTimers());
    var standard = new StandardCacheMeters(statistics, cache, standardTags.apply(cache));
    cacheMeters.put(statistics, new CacheMeters(meters, standard.registerMeters(registry)));
  }

  @Override
  public synchronized void onCacheClosed(StatisticsBean statistics) {
    if (cacheMeters.remove(statistics) instanceof CacheMeters meters) {
      meters.ownMeters.forEach(registry::remove);
      meters.standardIds.forEach(registry::removeByPreFilterId);
    }
  }

  @Override
  public synchronized void onSweep() {
    if (manager.status() instanceof Status.Shared status && !manager.isClosed()) {
      updatePeerMeters(status.waitedFor().keySet());
    }
  }

  private void updatePeerMeters(Set<String> peers) {
    for (String removedPeer :
        peerMeters.keySet().stream().filter(id -> !peers.contains(id)).toList()) {
      registry.remove(requireNonNull(peerMeters.remove(removedPeer)));
    }
    for (String peer : peers) {
      peerMeters.computeIfAbsent(
          peer,
          _ ->
              registerTimeCounter(
                  "picket.acknowledgement.wait.for",
                  tags.and("peer", peer),
                  status -> toSeconds(status.waitedFor().getOrDefault(peer, Duration.ZERO))));
    }
  }

  @Override
  public synchronized void close() {
    instanceMeters.forEach(registry::remove);
    updatePeerMeters(Set.of());
  }
}
