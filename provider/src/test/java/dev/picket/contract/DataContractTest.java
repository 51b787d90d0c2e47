package dev.picket.contract;

import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.WriteOperation;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Keys, values, cached absence and iteration, across the life cycle of a cache. */
@ParameterizedClass
@EnumSource(value = Deployment.class, names = "SHARED", mode = EnumSource.Mode.EXCLUDE)
class DataContractTest extends AbstractContractTest {
  private static final List<String> SPECIAL_CHARACTER_NAMES =
      List.of(
          "a:b",
          "a,b",
          "a.b",
          "a=b",
          "a\nb",
          "a*b?",
          "\"a\"",
          "it's'; --",
          "{a}",
          "}{",
          "é",
          "É",
          " ",
          "\\%s$1");

  static class Identified {
    long id;
  }

  static final class Customer extends Identified implements Serializable {
    private static final long serialVersionUID = 1L;
  }

  record Page(List<Customer> content) {}

  @Test
  void pojosAndInheritedFieldsAreStoredByDefault() {
    var customer = new Customer();
    customer.id = 7;
    var pair = fixture.createPair(new MutableConfiguration<String, Page>());
    pair.a().put("k", new Page(new ArrayList<>(List.of(customer)).subList(0, 1)));
    customer.id = 8;

    assertThat(pair.b().get("k").content()).singleElement().matches(copy -> copy.id == 7);
  }

  @Test
  void putAllWithEquivalentKeysStoresLastValue() {
    var pair = fixture.createPair(new MutableConfiguration<Object, String>());
    // First on an absent key, then on a present one.
    for (String last : List.of("b", "z")) {
      Map<Object, String> equalKeyEntries = new LinkedHashMap<>();
      equalKeyEntries.put(new int[] {1}, "x");
      equalKeyEntries.put(new int[] {1}, last);
      pair.a().putAll(equalKeyEntries);
      assertThat(pair.a().get(new int[] {1})).isEqualTo(last);
      assertThat(pair.b().get(new int[] {1})).isEqualTo(last);
    }
  }

  @Test
  void everyKindOfWriteInvalidatesCachedAbsence() {
    var pair = fixture.createPair(newConfig());
    var keys = Set.of("put", "putAll", "putIfAbsent", "load", "fill");
    assertThat(pair.b().getAll(keys)).isEmpty();
    assertThat(pair.b().getAll(keys)).isEmpty();
    assertThat(pair.b().iterator().hasNext()).isFalse();
    pair.a().put("put", "v");
    pair.a().putAll(Map.of("putAll", "v"));
    pair.a().putIfAbsent("putIfAbsent", "v");
    pair.a().get("load", _ -> "v");
    pair.a().lookup("fill").fill("v");
    assertThat(pair.b().getAll(keys)).containsOnlyKeys(keys);
  }

  @ParameterizedTest
  @EnumSource
  void everyKindOfWriteInvalidatesCachedValue(WriteOperation write) {
    var pair = fixture.createPair(newConfig());
    pair.a().put("k", "old");
    assertThat(pair.b().get("k")).isEqualTo("old");
    write.apply(pair.a());
    assertThat(pair.b().get("k")).isEqualTo(write.getExpectedValue());
  }

  @Test
  void iteratorReturnsEachEntryOnceAndSupportsRemove() {
    var pair = fixture.createPair(newConfig());
    var entries = new HashMap<String, String>();
    IntStream.range(0, 300).forEach(i -> entries.put("k" + i, "v" + i));
    pair.a().putAll(entries);
    pair.a().remove("k0");
    entries.remove("k0");
    fixture.createCache(newConfig()).put("of another cache", "v");

    var iterated = new HashMap<String, String>();
    for (var iterator = pair.b().iterator(); iterator.hasNext(); ) {
      var entry = iterator.next();
      assertThat(iterated.put(entry.getKey(), entry.getValue())).isNull();
      if (entry.getKey().equals("k7")) {
        iterator.remove();
      }
    }
    assertThat(iterated).isEqualTo(entries);
    assertThat(pair.a().containsKey("k7")).isFalse();
  }

  @Test
  void putAllWritesKeyOnceForTwoUnequalObjectsWithSameEncoding() {
    @SuppressWarnings("ArrayRecordComponent") // So that two such keys are never equal objects.
    record Path(int[] steps) implements Serializable {}
    var pair = fixture.createPair(new MutableConfiguration<Object, String>());
    var one = new Path(new int[] {1});
    var other = new Path(new int[] {1});
    var entries = new LinkedHashMap<Object, String>();
    entries.put(one, "z");
    entries.put(other, "a");

    pair.a().putAll(entries);

    assertThat(pair.a().get(other)).isEqualTo("a");
    assertThat(pair.b().get(other)).isEqualTo("a");
  }

  @Test
  void arrayKeysAreComparedByContent() {
    var pair = fixture.createPair(new MutableConfiguration<Object, String>());
    byte[] key = {1, 2};
    pair.a().put(key, "bytes");
    key[0] = 9;
    pair.a().put(new int[] {1, 2}, "ints");
    pair.a().put(new Object[] {"a", new long[] {1}}, "nested");

    assertThat(pair.b().get(new byte[] {1, 2})).isEqualTo("bytes");
    assertThat(pair.b().get(key)).isNull();
    assertThat(pair.b().get(new int[] {1, 2})).isEqualTo("ints");
    assertThat(pair.b().get(new Object[] {"a", new long[] {1}})).isEqualTo("nested");
    assertThat(pair.b().getAll(Set.of(new int[] {1, 2}))).containsValue("ints");
    assertThat(pair.b().remove(new byte[] {1, 2})).isTrue();
    var keys = new ArrayList<>();
    pair.a().forEach(entry -> keys.add(entry.getKey()));
    assertThat(keys)
        .containsExactlyInAnyOrder(new int[] {1, 2}, new Object[] {"a", new long[] {1}});
  }

  @Test
  void equalKeysShareEntryAndUnequalKeysDoNot() {
    var pair = fixture.createPair(new MutableConfiguration<Object, String>());
    pair.a().put(List.of("a", 1), "list");
    pair.a().put(1, "int");
    assertThat(pair.b().get(new ArrayList<>(List.of("a", 1)))).isEqualTo("list");
    assertThat(pair.b().getAll(Set.of(1L, "1", List.of("a", 1L)))).isEmpty();
  }

  @Test
  void valuesAreCopiedUnlessTheCacheIsByReference() {
    var byValue = fixture.createPair(new MutableConfiguration<String, List<String>>());
    var value = new ArrayList<>(List.of("v"));
    byValue.a().put("k", value);
    value.add("changed");
    byValue.b().get("k").clear();
    assertThat(byValue.a().get("k")).containsExactly("v");
    assertThat(byValue.b().get("k")).containsExactly("v");

    var byReference =
        fixture.createPair(new MutableConfiguration<String, List<String>>().setStoreByValue(false));
    byReference.a().put("k", value);
    assertThat(byReference.a().get("k")).isSameAs(value);
    assertThat(byReference.b().get("k")).isEqualTo(value).isSameAs(byReference.b().get("k"));
  }

  @Test
  void closeKeepsSharedDataAndCreateCacheAttachesToIt() {
    var pair = fixture.createPair(newConfig());
    pair.a().put("k", "v");
    pair.a().close();
    pair.b().close();
    assertThat(fixture.getManagerA().getCacheNames()).doesNotContain(pair.a().getName());
    var reopened = fixture.createNamedCache(fixture.getManagerB(), pair.a().getName(), newConfig());
    assertThat(reopened.get("k")).isEqualTo(deployment == Deployment.LOCAL ? null : "v");
  }

  @Test
  void destroyCacheClears() {
    var cache = fixture.createCache(newConfig());
    cache.put("k", "v");
    fixture.getManagerA().destroyCache(cache.getName());
    assertThat(cache.isClosed()).isTrue();
    assertThat(
            fixture.createNamedCache(fixture.getManagerB(), cache.getName(), newConfig()).get("k"))
        .isNull();
  }

  @Test
  void cacheNamesWithSpecialCharactersDoNotCollide() {
    String prefix = CacheFixture.newCacheName();
    SPECIAL_CHARACTER_NAMES.forEach(name ->
        fixture.createNamedCache(fixture.getManagerA(), prefix + name, newConfig()).put("k", name));
    for (String name : SPECIAL_CHARACTER_NAMES) {
      Cache<String, String> cache =
          !deployment.hasTwoInstances()
              ? fixture.getManagerB().getCache(prefix + name)
              : fixture.createNamedCache(fixture.getManagerB(), prefix + name, newConfig());
      assertThat(cache.get("k")).isEqualTo(name);
    }
  }

  @Test
  void cacheNamesWithSpecialCharactersGetDistinctMBeans() throws JMException {
    var server = ManagementFactory.getPlatformMBeanServer();
    var pattern = new ObjectName("javax.cache:*");
    String prefix = CacheFixture.newCacheName();
    var before = server.queryNames(pattern, null);
    var manager =
        fixture.newManager(
            URI.create("urn:odd:a=b,c*d?" + CacheFixture.newCacheName()),
            getClass().getClassLoader());
    for (String name : SPECIAL_CHARACTER_NAMES) {
      manager.createCache(
          prefix + name, newConfig().setManagementEnabled(true).setStatisticsEnabled(true));
    }
    assertThat(server.queryNames(pattern, null))
        .hasSize(before.size() + 2 * SPECIAL_CHARACTER_NAMES.size());
    manager.close();
    assertThat(server.queryNames(pattern, null)).isEqualTo(before);
  }
}
