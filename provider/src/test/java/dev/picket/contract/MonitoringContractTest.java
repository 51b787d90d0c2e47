package dev.picket.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.EntryOptions;
import dev.picket.EntryReport.State;
import dev.picket.EntryReport.Tier;
import dev.picket.PicketManager;
import dev.picket.PicketMetrics;
import dev.picket.PicketStatisticsMXBean;
import dev.picket.Status;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.AsyncCalls;
import dev.picket.contract.support.CacheConfigs;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.Deployment;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.cache.JCacheMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Metrics, and the entry report that {@code inspect} returns. */
@ParameterizedClass
@EnumSource(names = {"LOCAL", "TWO_INSTANCES", "TWO_INSTANCES_REDIS_ALONE"})
class MonitoringContractTest extends AbstractContractTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();

  private static PicketStatisticsMXBean getStatisticsBean(Cache<?, ?> cache) throws JMException {
    String manager = cache.getCacheManager().getURI().toString().replace(':', '.');
    var name =
        new ObjectName(
            "javax.cache:type=CacheStatistics,CacheManager=%s,Cache=%s"
                .formatted(manager, cache.getName()));
    return JMX.newMXBeanProxy(
        ManagementFactory.getPlatformMBeanServer(), name, PicketStatisticsMXBean.class);
  }

  private double readCounter(String name, String... tags) {
    return registry.get("picket.cache." + name).tags(tags).functionCounter().count();
  }

  @Test
  void metersAreRegisteredForLaterCacheAndRemovedOnClose() {
    var manager = fixture.newManager();
    new PicketMetrics(manager).bindTo(registry);
    var config =
        CacheConfigs.newConfig()
            .setExpiryPolicyFactory(CacheConfigs.newSoftTtlPolicy(CacheConfigs.SHORT_TTL));
    var cache = fixture.createNamedCache(manager, CacheFixture.newCacheName(), config);

    assertThat(cache.get("k", _ -> "v")).isEqualTo("v");
    AsyncCalls.sleepPastTtl(CacheConfigs.SHORT_TTL);
    assertThat(cache.get("k", _ -> List.<String>of().getFirst())).isEqualTo("v");

    AsyncCalls.waitUntil(() -> assertThat(readCounter("refresh.failures")).isEqualTo(1));
    assertThat(readCounter("misses")).isEqualTo(1);
    assertThat(readCounter("hits", "tier", "memory") + readCounter("hits", "tier", "scylla"))
        .isEqualTo(1);
    assertThat(readCounter("hits.past.soft.ttl")).isEqualTo(1);
    assertThat(readCounter("loads")).isEqualTo(2);
    assertThat(readCounter("load.failures")).isEqualTo(1);
    assertThat(readCounter("refreshes")).isEqualTo(1);
    AsyncCalls.waitUntil(
        () -> assertThat(registry.get("picket.cache.memory").gauge().value()).isPositive());
    manager.close();
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void standardMetersAndTimersCoverLaterCache() {
    var manager = fixture.newManager();
    new PicketMetrics(manager, name -> Tags.of("name", name)).bindTo(registry);
    var cache =
        fixture.createNamedCache(manager, CacheFixture.newCacheName(), CacheConfigs.newConfig());

    cache.put("a", "v");
    cache.get("a");
    cache.get("absent");
    cache.get(
        "b",
        _ -> {
          AsyncCalls.sleep(Duration.ofMillis(20));
          return "v";
        });

    assertThat(registry.get("cache.gets").tag("result", "hit").functionCounter().count()).isOne();
    assertThat(registry.get("cache.gets").tag("result", "miss").functionCounter().count())
        .isEqualTo(2);
    assertThat(registry.get("cache.puts").functionCounter().count()).isEqualTo(2);
    assertThat(readCounter("puts")).isOne();
    assertThat(registry.get("cache.puts").meter().getId().getTags())
        .containsExactlyElementsOf(Tags.of("cache", cache.getName(), "name", cache.getName()));
    AsyncCalls.waitUntil(() -> {
      cache.getAll(Set.of("a", "b", "absent"));
      assertThat(registry.get("cache.size").gauge().value()).isEqualTo(2);
    });
    assertThat(registry.get("picket.cache.write.duration").timer().count()).isEqualTo(2);
    Timer loads = registry.get("picket.cache.load.duration").timer();
    assertThat(loads.count()).isOne();
    assertThat(loads.totalTime(TimeUnit.MILLISECONDS)).isGreaterThanOrEqualTo(20);
    if (deployment != Deployment.LOCAL) {
      assertThat(registry.get("picket.cache.cold.read.duration").timer().count()).isPositive();
    }
    cache.clear();
    assertThat(registry.get("cache.size").gauge().value()).isZero();
  }

  @Test
  void standardEvictionsCountEntriesThatLeaveMemory() {
    var manager = fixture.newManager("defaults.max-entries=5");
    new PicketMetrics(manager).bindTo(registry);
    var cache =
        fixture.createNamedCache(manager, CacheFixture.newCacheName(), CacheConfigs.newConfig());

    AsyncCalls.waitUntil(() -> {
      for (int i = 0; i < 20; i++) {
        cache.get("k" + i, _ -> "v");
      }
      assertThat(registry.get("cache.evictions").functionCounter().count()).isPositive();
    });
    AsyncCalls.waitUntil(
        () -> assertThat(registry.get("cache.size").gauge().value()).isBetween(1.0, 5.0));
    assertThat(readCounter("evictions") > 0).isEqualTo(deployment == Deployment.LOCAL);
  }

  @Test
  void closingCacheKeepsStandardMetersOfAnotherManager() {
    String name = CacheFixture.newCacheName();
    var managers = List.of(fixture.newManager(), fixture.newManager());
    for (var manager : managers) {
      new PicketMetrics(manager).bindTo(registry);
      fixture.createNamedCache(manager, name, CacheConfigs.newConfig());
    }

    managers.getLast().close();
    managers.getFirst().getCache(name).put("k", "v");

    assertThat(registry.get("cache.puts").functionCounter().count()).isOne();
  }

  @Test
  void hitsAreCountedByTier() throws JMException {
    var pair = fixture.createPair(CacheConfigs.newConfig(), "defaults.statistics=on");
    pair.a().put("k", "v");
    var statistics = getStatisticsBean(pair.b());

    pair.b().get("k");

    assertThat(statistics.getScyllaHits()).isEqualTo(deployment == Deployment.LOCAL ? 0 : 1);
    assertThat(statistics.getCacheHits()).isEqualTo(1);
    AsyncCalls.waitUntil(() -> {
      pair.b().get("k");
      assertThat(statistics.getMemoryHits()).isPositive();
    });
  }

  @Test
  void micrometerJCacheBinderReadsStatistics() {
    var cache = fixture.createCache(CacheConfigs.newConfig().setStatisticsEnabled(true));
    JCacheMetrics.monitor(registry, cache);

    cache.put("k", "v");
    cache.get("k");

    assertThat(registry.get("cache.gets").tag("result", "hit").functionCounter().count()).isOne();
  }

  @Test
  void inspectReportsTierAndDeadlines() {
    var pair =
        fixture.createPair(
            CacheConfigs.newConfig()
                .setExpiryPolicyFactory(CacheConfigs.newSoftTtlPolicy(CacheConfigs.SHORT_TTL)));
    assertThat(pair.b().inspect("k").state()).isEqualTo(State.ABSENT);
    pair.a().put("k", "v");
    AsyncCalls.sleepPastTtl(CacheConfigs.SHORT_TTL);

    var report = pair.b().inspect("k");

    assertThat(report.state()).isEqualTo(State.PAST_SOFT_TTL);
    assertThat(report.tier()).isEqualTo(deployment.getTier());
    assertThat(report.softDeadline()).isBefore(Instant.now());
    assertThat(report.hardDeadline()).isAfter(Instant.now().plusSeconds(3000));
    assertThat(report.digest() == null).isEqualTo(deployment == Deployment.LOCAL);
    assertThat(pair.b().inspect("k").tier()).isEqualTo(report.tier());
    AsyncCalls.waitUntil(() -> assertThat(pair.a().inspect("k").tier()).isEqualTo(Tier.MEMORY));
  }

  @Test
  void inspectReportsWriterSizeTagsAndSharers() {
    var pair = fixture.createPair(CacheConfigs.newConfig());
    Instant start = Instant.now().minusSeconds(1);
    pair.a().put("k", "x".repeat(1000), EntryOptions.defaults().withTags("tenant:7"));
    pair.b().replace("k", "y".repeat(2000));
    pair.a().get("k");

    var report = pair.a().inspect("k");

    assertThat(report.sizeBytes()).isBetween(2000L, 5000L);
    assertThat(report.tags()).containsExactly("tenant:7");
    assertThat(pair.a().inspect("absent").sizeBytes()).isZero();
    if (pair.b().getCacheManager().unwrap(PicketManager.class).status()
        instanceof Status.Shared writer) {
      var reader = (Status.Shared) pair.a().getCacheManager().unwrap(PicketManager.class).status();
      assertThat(report.writer()).isEqualTo(writer.instance());
      assertThat(report.writtenAt()).isBetween(start, Instant.now().plusSeconds(1));
      assertThat(report.sharers()).contains(reader.instance());
      assertThat(pair.a().inspect("absent").sharers()).isEmpty();
    } else {
      assertThat(report.writer()).isNull();
    }
  }

  @Test
  void inspectReportsLocksLoadsAndInvalidations() {
    var pair = fixture.createPair(CacheConfigs.newConfig());
    var locked = fixture.newBlockingPoint();
    var loading = fixture.newBlockingPoint();
    var write =
        AsyncCalls.supplyAsync(
            () -> pair.a().invoke("locked", (_, _) -> locked.blockThenReturn(1)));
    var load =
        AsyncCalls.supplyAsync(() -> pair.a().get("loading", _ -> loading.blockThenReturn("v")));
    locked.awaitBlocked();
    loading.awaitBlocked();

    try (var _ = pair.a().beginInvalidation(Set.of("held"))) {
      assertThat(pair.b().inspect("held").notes()).anyMatch(note -> note.contains("invalidation"));
    }
    assertThat(pair.b().inspect("locked").lockHolder()).isNotBlank();
    assertThat(pair.b().inspect("loading").notes()).anyMatch(note -> note.contains("load"));
    assertThat(pair.b().inspect("loading").lockHolder()).isNull();
    locked.release();
    loading.release();
    AsyncCalls.awaitResult(write);
    AsyncCalls.awaitResult(load);
    assertThatThrownBy(() -> pair.b().inspect(null)).isInstanceOf(NullPointerException.class);
  }

  @Test
  void jmxInspectFindsKeysByStringForm() throws JMException {
    var cache =
        fixture.createCache(new MutableConfiguration<Object, String>().setStatisticsEnabled(true));
    cache.put(42L, "v");
    cache.put(List.of("a", 1), "v");

    assertThat(getStatisticsBean(cache).inspect("42"))
        .contains("Long 42: EntryReport[state=FRESH", "String 42: EntryReport[state=ABSENT");
    assertThat(getStatisticsBean(cache).inspect("[a, 1]")).contains("state=FRESH");
  }
}
