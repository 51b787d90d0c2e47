package dev.picket.contract;

import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.EntryReport;
import dev.picket.PicketCache;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.Deployment;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The {@code max-entries} setting. */
@ParameterizedClass
@EnumSource(
    value = Deployment.class,
    names = {"LOCAL", "SHARED", "REDIS_ALONE"})
class MaxEntriesContractTest extends AbstractContractTest {
  private static final int MAX_ENTRIES = 20;
  private static final String BOUND = "defaults.max-entries=" + MAX_ENTRIES;

  @Test
  void memoryHoldsExactlyMaxEntriesAndNoSharedEntryIsLost() {
    var cache = fixture.createCache(newConfig(), BOUND);
    List<String> keys = createKeys("k", 3 * MAX_ENTRIES);
    keys.forEach(key -> cache.put(key, "v"));

    assertThat(countInMemory(cache, keys)).isEqualTo(MAX_ENTRIES);
    assertThat(cache.inspect(keys.getLast()).tier()).isEqualTo(EntryReport.Tier.MEMORY);
    assertThat(cache.getAll(Set.copyOf(keys)))
        .hasSize(deployment == Deployment.LOCAL ? MAX_ENTRIES : keys.size());
  }

  @Test
  void readsOfMissingKeysEvictNoValue() {
    var cache = fixture.createCache(newConfig(), BOUND);
    List<String> keys = createKeys("k", MAX_ENTRIES);
    keys.forEach(key -> cache.put(key, "v"));
    for (int iteration = 0; iteration < 5; iteration++) {
      createKeys("missing", 2 * MAX_ENTRIES).forEach(cache::get);
    }

    assertThat(countInMemory(cache, keys)).isEqualTo(MAX_ENTRIES);
  }

  @Test
  void loadedValuesAreBoundedAfterClear() {
    var cache = fixture.createCache(newConfig(), BOUND);
    List<String> keys = createKeys("k", 3 * MAX_ENTRIES);
    cache.put("old", "v");
    cache.clear();
    keys.forEach(key -> cache.get(key, _ -> "v"));

    assertThat(countInMemory(cache, keys)).isEqualTo(MAX_ENTRIES);
  }

  @Test
  void maxMemoryStillApplies() {
    var cache = fixture.createCache(newConfig(), BOUND, "defaults.max-memory=100K");
    List<String> keys = createKeys("k", MAX_ENTRIES);
    keys.forEach(key -> cache.put(key, "v".repeat(10_000)));

    assertThat(countInMemory(cache, keys)).isBetween(1L, 5L);
  }

  @Test
  void boundAppliesOnlyToItsCache() {
    String name = CacheFixture.newCacheName();
    var manager = fixture.newManager("caches." + name + ".max-entries=1");
    var bounded = fixture.createNamedCache(manager, name, newConfig());
    var other = fixture.createNamedCache(manager, name + "-other", newConfig());
    List<String> keys = createKeys("k", 5);
    for (String key : keys) {
      bounded.put(key, "v");
      other.put(key, "v");
    }

    assertThat(countInMemory(bounded, keys)).isEqualTo(1);
    assertThat(countInMemory(other, keys)).isEqualTo(keys.size());
  }

  @Test
  void invalidBoundFailsManagerCreation() {
    assertThatThrownBy(() -> fixture.newManager("caches.c.max-entries=0"))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("picket.caches.c.max-entries", "a positive integer");
  }

  private static List<String> createKeys(String prefix, int keyCount) {
    return IntStream.range(0, keyCount).mapToObj(i -> prefix + i).toList();
  }

  private static long countInMemory(PicketCache<String, String> cache, List<String> keys) {
    return keys.stream()
        .map(cache::inspect)
        .filter(report ->
            report.tier() == EntryReport.Tier.MEMORY && report.state() == EntryReport.State.FRESH)
        .count();
  }
}
