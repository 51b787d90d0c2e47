package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.sleepPastTtl;
import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static dev.picket.contract.support.CacheConfigs.ONE_HOUR;
import static dev.picket.contract.support.CacheConfigs.SHORT_TTL;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static dev.picket.contract.support.CacheConfigs.newHardTtlPolicy;
import static dev.picket.contract.support.CacheConfigs.newSoftTtlPolicy;
import static javax.cache.expiry.Duration.ETERNAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingListener;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.AccessedExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The effect of settings on caches. */
@ParameterizedClass
@EnumSource(
    value = Deployment.class,
    names = {"LOCAL", "SHARED", "REDIS_ALONE"})
class SettingsContractTest extends AbstractContractTest {
  private static final int VALUE_BYTES = 20 << 10;

  private final String name = "com.acme." + CacheFixture.newCacheName();

  @Test
  void getCacheCreatesADeclaredCache() {
    var manager = fixture.newManager("caches." + name + ".load-wait=1s");
    assertThat(manager.getCacheNames()).isEmpty();
    assertThat(manager.getCache("undeclared")).isNull();
    manager.getCache(name).put("k", "v");
    assertThat(manager.getCacheNames()).containsExactly(name);
    assertThat(manager.getCache(name).get("k")).isEqualTo("v");
  }

  @Test
  void declaredTtlsOverrideExpiryPolicy() {
    var manager =
        fixture.newManager(
            "caches." + name + "-brief.hard-ttl=200ms",
            "caches." + name + "-long.hard-ttl=1h",
            "caches." + name + "-soft.soft-ttl=200ms");
    var shortLived =
        fixture.createNamedCache(
            manager,
            name + "-brief",
            newConfig().setExpiryPolicyFactory(AccessedExpiryPolicy.factoryOf(ETERNAL)));
    var longLived =
        fixture.createNamedCache(
            manager,
            name + "-long",
            newConfig().setExpiryPolicyFactory(newHardTtlPolicy(SHORT_TTL)));
    var soft =
        fixture.createNamedCache(
            manager,
            name + "-soft",
            newConfig().setExpiryPolicyFactory(newSoftTtlPolicy(ONE_HOUR)));
    List.of(shortLived, longLived, soft).forEach(cache -> cache.put("k", "v"));
    shortLived.get("k");
    sleepPastTtl(SHORT_TTL);
    assertThat(shortLived.containsKey("k")).isFalse();
    assertThat(longLived.get("k")).isEqualTo("v");
    assertThat(soft.get("k")).isNull();
    assertThat(soft.get("k")).isEqualTo("v");
  }

  @Test
  void unsharedCacheStoresAnyValueAndIsIsolatedFromOtherManagers() {
    var byReference = new MutableConfiguration<String, Object>().setStoreByValue(false);
    var unshared =
        fixture.createNamedCache(
            fixture.newManager("caches." + name + ".shared=false"), name, byReference);
    var other = fixture.createNamedCache(fixture.getManagerA(), name, byReference);
    var value = new Object();
    unshared.put("k", value);
    assertThat(other.get("k")).isNull();
    other.put("k", "theirs");
    assertThat(unshared.get("k")).isSameAs(value);
    unshared.clear();
    assertThat(other.get("k")).isEqualTo("theirs");
  }

  @Test
  void misspelledSettingFailsManagerCreation() {
    assertThatThrownBy(() -> fixture.newManager("max-memroy=1M"))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("picket.max-memroy", "picket.max-memory");
  }

  @Test
  void managerMemoryLimitAppliesToSumOfAllCaches() {
    var manager = fixture.newManager("max-memory=1M");
    var values = new ArrayList<WeakReference<byte[]>>();
    for (int i = 0; i < 4; i++) {
      values.addAll(fillCache(manager, name + i, 40));
    }
    waitUntil(() -> assertThat(measureRetainedBytes(values)).isBetween(1L << 18, 1L << 20));
  }

  @Test
  void cacheMemoryLimitDoesNotAffectOtherCaches() {
    var manager = fixture.newManager("caches." + name + ".max-memory=256K");
    var unbounded = fillCache(manager, name + "-other", 40);
    var bounded = fillCache(manager, name, 40);
    waitUntil(() -> assertThat(measureRetainedBytes(bounded)).isBetween(1L, 256L << 10));
    assertThat(measureRetainedBytes(unbounded)).isEqualTo(40L * VALUE_BYTES);
  }

  @Test
  void evictionFiresNoEventAndLosesNoSharedEntry() {
    var cache = fixture.createCache(newConfig(), "max-memory=256K");
    var listener = RecordingListener.registerOn(cache);
    var keys = IntStream.range(0, 40).mapToObj(i -> "k" + i).collect(Collectors.toSet());
    keys.forEach(key -> cache.put(key, key + "v".repeat(VALUE_BYTES)));
    if (deployment == Deployment.LOCAL) {
      waitUntil(() -> assertThat(cache.getAll(keys).size()).isLessThan(keys.size()));
    } else {
      assertThat(cache.getAll(keys).keySet()).isEqualTo(keys);
    }
    assertThat(listener.getEvents())
        .map(event -> event.substring(0, 7))
        .hasSize(40)
        .containsOnly("CREATED");
  }

  /**
   * Stores values by reference, so that each is reachable exactly as long as the cache retains it.
   */
  private List<WeakReference<byte[]>> fillCache(
      CacheManager manager, String cacheName, int entryCount) {
    var cache =
        fixture.createNamedCache(
            manager, cacheName, new MutableConfiguration<Integer, byte[]>().setStoreByValue(false));
    var values = new ArrayList<WeakReference<byte[]>>();
    for (int key = 0; key < entryCount; key++) {
      byte[] value = new byte[VALUE_BYTES];
      cache.put(key, value);
      values.add(new WeakReference<>(value));
    }
    return values;
  }

  private static long measureRetainedBytes(List<WeakReference<byte[]>> values) {
    System.gc();
    return VALUE_BYTES * values.stream().filter(value -> !value.refersTo(null)).count();
  }
}
