package dev.picket.contract;

import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.EntryOptions;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingWriter;
import dev.picket.internal.util.Throwables;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Behaviour specific to shared mode: namespaces, size limits, and entries that persist after their
 * instance closes.
 */
@ParameterizedClass
@EnumSource(
    value = Deployment.class,
    names = {"TWO_INSTANCES", "TWO_INSTANCES_REDIS_ALONE", "CLUSTER", "CLUSTER_REDIS_ALONE"})
class SharedModeContractTest extends AbstractContractTest {

  @Test
  void namespaceWithSpecialCharactersIsSharedAndIsolated() {
    String suffix = ":{é}, 'a' \"b\" }{ *";
    String namespace = "namespace=" + fixture.getNamespace() + suffix;
    String name = CacheFixture.newCacheName();
    var managed = newConfig().setManagementEnabled(true);
    var first = fixture.createNamedCache(fixture.newManager(namespace), name, managed);
    var second = fixture.createNamedCache(fixture.newManager(namespace), name, managed);
    var sameName = fixture.createNamedCache(fixture.getManagerA(), name, managed);
    var sameWhenJoined =
        fixture.createNamedCache(fixture.getManagerA(), suffix.substring(1) + ":" + name, managed);

    assertThat(second.get("k")).isNull();
    first.put("k", "v");
    assertThat(sameName.get("k")).isNull();
    assertThat(sameWhenJoined.get("k")).isNull();
    sameName.clear();
    assertThat(second.get("k")).isEqualTo("v");
  }

  @Test
  void entriesPersistAfterManagerCloses() {
    var cache =
        fixture.createNamedCache(fixture.newManager(), CacheFixture.newCacheName(), newConfig());
    cache.put("k", "v");
    cache.getCacheManager().close();
    assertThat(
            fixture.createNamedCache(fixture.getManagerB(), cache.getName(), newConfig()).get("k"))
        .isEqualTo("v");
  }

  @Test
  void destroyCacheClearsOtherInstancesButLeavesThemOpen() {
    var pair = fixture.createPair(newConfig());
    pair.b().put("k", "v");
    fixture.getManagerA().destroyCache(pair.a().getName());
    assertThat(pair.b().get("k")).isNull();
    assertThat(pair.b().putIfAbsent("k", "again")).isTrue();
  }

  @Test
  void instanceWithoutLeasesReadsNoStaleValue() {
    var withoutLeases = fixture.createCache(newConfig(), "leases=off");
    var withLeases =
        fixture.createNamedCache(fixture.getManagerB(), withoutLeases.getName(), newConfig());
    for (int iteration = 0; iteration < 20; iteration++) {
      withLeases.put("k", "with " + iteration);
      assertThat(withoutLeases.get("k")).isEqualTo("with " + iteration);
      withoutLeases.put("k", "without " + iteration);
      assertThat(withLeases.get("k")).isEqualTo("without " + iteration);
    }
    withLeases.clear();
    assertThat(withoutLeases.get("k")).isNull();
  }

  @Test
  void keyAboveSizeLimitIsRejected() {
    var pair = fixture.createPair(newConfig());
    String belowLimit = "k".repeat(63 << 10);
    pair.a().put(belowLimit, "v");
    assertThat(pair.b().get(belowLimit)).isEqualTo("v");
    assertThatThrownBy(() -> pair.a().put("k".repeat(65 << 10), "v"))
        .isInstanceOfAny(CacheException.class, IllegalArgumentException.class)
        .message()
        .containsPattern("64 KiB|65,?536")
        .hasSizeLessThan(1000);
  }

  @Test
  void valueAboveSizeLimitIsRejectedAndOldEntryIsKept() {
    var writer = new RecordingWriter();
    var pair =
        fixture.createPair(
            new MutableConfiguration<String, byte[]>()
                .setWriteThrough(true)
                .setCacheWriterFactory(() -> writer));
    byte[] belowLimit = generateRandomBytes((12 << 20) - 1024);
    pair.a().put("k", belowLimit);
    assertThatThrownBy(() -> pair.a().put("k", generateRandomBytes((12 << 20) + 1024)))
        .isInstanceOfAny(CacheException.class, IllegalArgumentException.class)
        .message()
        .containsPattern("12 MiB|12,?582,?912");
    assertThat(writer.getCalls()).hasSize(1);
    assertThat(Arrays.mismatch(pair.a().get("k"), belowLimit)).isEqualTo(-1);
    assertThat(Arrays.mismatch(pair.b().get("k"), belowLimit)).isEqualTo(-1);
  }

  @Test
  void oversizedValueRemovesOlderValue() {
    var pair = fixture.createPair(new MutableConfiguration<String, byte[]>());
    byte[] oversized = new byte[(12 << 20) + 1024];
    List<Runnable> writes =
        List.of(
            () -> pair.a().put("k", oversized),
            () -> pair.a().put("k", oversized, EntryOptions.defaults().withTags("t")),
            () -> Throwables.joinOrRethrow(pair.a().async().put("k", oversized)),
            () -> pair.a().replace("k", oversized),
            () -> pair.a().putAll(Map.of("k", oversized)));
    for (Runnable write : writes) {
      pair.a().put("k", new byte[1]);
      assertThat(pair.b().get("k")).hasSize(1);
      assertThatThrownBy(write::run)
          .isInstanceOf(CacheException.class)
          .hasMessageContaining("limit");
      assertThat(pair.a().get("k")).isNull();
      assertThat(pair.b().get("k")).isNull();
    }
  }

  private static byte[] generateRandomBytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }
}
