package dev.picket.contract;

import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCache;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.Deployment;
import dev.picket.internal.codec.CodecFixtures;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Instances of one namespace whose classes or codec settings differ. */
@ParameterizedClass
@EnumSource(
    value = Deployment.class,
    names = {"TWO_INSTANCES", "TWO_INSTANCES_REDIS_ALONE"})
class CodecUpgradeContractTest extends AbstractContractTest {
  private static final String OLD_RELEASE =
      "public class App { int id = 7; public String toString() { return id + \" old\"; } }";
  private static final String NEW_RELEASE =
      "public class App { int id = 7; String email = \"none\";"
          + " public String toString() { return id + \" \" + email; } }";

  private final String name = CacheFixture.newCacheName();

  @Test
  void releasesShareJsonEntryWhenClassGainsOrLosesField(@TempDir Path directory) throws Exception {
    try (var oldLoader = CodecFixtures.compileRelease(directory, OLD_RELEASE);
        var newLoader = CodecFixtures.compileRelease(directory, NEW_RELEASE)) {
      var caches = new ArrayList<PicketCache<Integer, Object>>();
      var values = new ArrayList<Object>();
      for (ClassLoader loader : List.of(oldLoader, newLoader)) {
        var manager =
            fixture.newManager(loader, "caches." + name + ".value-codec=json", "serial-filter=App");
        caches.add(fixture.createNamedCache(manager, name, new MutableConfiguration<>()));
        values.add(loader.loadClass("App").getConstructor().newInstance());
      }

      // The key is also the index of the release that loads it.
      for (int key = 0; key < 2; key++) {
        var loadCount = new AtomicInteger();
        for (int i = key; i < key + 200; i++) {
          Object expected = values.get(i % 2);
          Object actual =
              caches
                  .get(i % 2)
                  .get(
                      key,
                      _ -> {
                        loadCount.incrementAndGet();
                        return expected;
                      });
          assertThat(actual).hasSameClassAs(expected).hasToString(expected.toString());
        }
        assertThat(loadCount).hasValue(1);
      }
    }
  }

  @Test
  void rowOfAnotherCodecIsMiss() {
    var plain = fixture.createNamedCache(fixture.getManagerA(), name, newConfig());
    var json =
        fixture.createNamedCache(
            fixture.newManager("defaults.value-codec=json"), name, newConfig());

    plain.put("k", "plain");
    assertThat(json.get("k")).isNull();
    json.put("k", "json");
    assertThat(plain.get("k")).isNull();
    assertThat(json.get("k")).isEqualTo("json");
  }

  @Test
  void instancesWithAndWithoutCompressionShareEntries() {
    String large = "large".repeat(1000);
    var uncompressed = fixture.createNamedCache(fixture.getManagerA(), name, newConfig());
    var compressed =
        fixture.createNamedCache(fixture.newManager("defaults.compression=lz4"), name, newConfig());
    uncompressed.put("a", large);
    compressed.put("b", large);

    assertThat(compressed.get("a")).isEqualTo(large);
    assertThat(uncompressed.get("b")).isEqualTo(large);
  }
}
