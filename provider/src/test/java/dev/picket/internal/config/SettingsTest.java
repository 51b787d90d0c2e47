package dev.picket.internal.config;

import static dev.picket.internal.config.SettingsFixtures.LOADER;
import static dev.picket.internal.config.SettingsFixtures.NO_FILE;
import static dev.picket.internal.config.SettingsFixtures.assertRejected;
import static dev.picket.internal.config.SettingsFixtures.createProperties;
import static dev.picket.internal.config.SettingsFixtures.load;
import static dev.picket.internal.config.SettingsFixtures.loadLocal;
import static dev.picket.internal.config.SettingsFixtures.loadShared;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {

  @Test
  void defaultsAreLocalModeAndQuarterOfHeap() {
    var settings = loadLocal();
    assertThat(settings.sharedMode()).isNull();
    assertThat(settings.maxMemory()).isEqualTo(Runtime.getRuntime().maxMemory() / 4);
    assertThat(settings.valueCodec()).isNull();
    assertThat(settings.keyEncoders()).isEmpty();
    assertThat(settings.serialFilter()).isEmpty();
    assertThat(settings.declaresCache("any")).isFalse();
    assertThat(settings.getCacheSettings("any"))
        .isEqualTo(
            new CacheSettings(
                true,
                OptionalLong.empty(),
                OptionalInt.empty(),
                Optional.empty(),
                Optional.empty(),
                Duration.ofSeconds(10),
                false,
                Optional.empty(),
                Compression.NONE));
  }

  @Test
  void readsManagerSettings() {
    var settings =
        loadLocal(
            "max-memory=512M",
            "value-codec=a.Codec",
            "key-encoders=a.B, a.C$D",
            "serial-filter=a.**; !*");
    assertThat(settings.maxMemory()).isEqualTo(512L << 20);
    assertThat(settings.valueCodec()).isEqualTo("a.Codec");
    assertThat(settings.keyEncoders()).containsExactly("a.B", "a.C$D");
    assertThat(settings.serialFilter()).isEqualTo("a.**;!*");
  }

  @Test
  void cacheSettingsOverrideDefaults() {
    var settings =
        loadLocal(
            "defaults.hard-ttl=7d",
            "defaults.load-wait=1s",
            "caches.feed.soft-ttl=1h",
            "caches.feed.load-wait=200ms",
            "caches.feed.shared=false");
    assertThat(settings.getCacheSettings("feed"))
        .isEqualTo(
            new CacheSettings(
                false,
                OptionalLong.empty(),
                OptionalInt.empty(),
                Optional.of(Duration.ofHours(1)),
                Optional.of(Duration.ofDays(7)),
                Duration.ofMillis(200),
                false,
                Optional.empty(),
                Compression.NONE));
    assertThat(settings.getCacheSettings("other").loadWait()).hasSeconds(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"com.acme.Order", "a.B$C#lines", "é {x}, y:z", "a.shared", "it\"s", "7", "a..b."})
  void anyCacheNameCanBeSetFromProperties(String name) {
    for (String spelling : List.of(name, '"' + name.replace("\"", "\\\"") + '"')) {
      var settings = loadLocal("caches." + spelling + ".max-memory=1K");
      assertThat(settings.caches()).containsOnlyKeys(name);
      assertThat(settings.getCacheSettings(name).maxMemory()).hasValue(1024);
    }
  }

  @Test
  void propertiesMayContainOtherKeysObjectsAndDefaults() {
    var properties = new Properties(createProperties("defaults.shared=false", "max-memory=1"));
    properties.put("hibernate.dialect", new Object());
    properties.put(42, "answer");
    properties.put("picketfence", "x");
    properties.put("picket.max-memory", 4096L);
    properties.put("picket.value-codec", String.class);
    properties.put("picket.key-encoders", List.of(Integer.class, "a.B"));
    properties.put("picket.defaults.hard-ttl", Duration.ofMinutes(5));

    var settings = load(NO_FILE, LOADER, properties);
    assertThat(settings.maxMemory()).isEqualTo(4096);
    assertThat(settings.valueCodec()).isEqualTo("java.lang.String");
    assertThat(settings.keyEncoders()).containsExactly("java.lang.Integer", "a.B");
    assertThat(settings.getCacheSettings("c").hardTtl()).hasValue(Duration.ofMinutes(5));
    assertThat(settings.getCacheSettings("c").shared()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "namespce, namespace",
    "maxMemory, max-memory",
    "reddis.url, redis.url",
    "scylla.contactpoints, scylla.contact-points",
    "default.load-wait, defaults.load-wait",
    "soft-ttl, defaults.soft-ttl",
    "caches.feed.soft-tll, caches.feed.soft-ttl",
    "cache.feed.soft-ttl, caches.feed.soft-ttl"
  })
  void misspelledNameIsRejectedWithNearestName(String typo, String expected) {
    assertRejected(() -> loadLocal(typo + "=1"))
        .withMessageContaining("picket." + typo + " (from the properties given")
        .withMessageEndingWith("picket." + expected);
  }

  @ParameterizedTest
  @CsvSource({
    "caches.feed.ttl, picket.caches.feed.hard-ttl",
    "caches.feed.expire-after-write, picket.caches.feed.hard-ttl",
    "defaults.timeToLive, picket.defaults.hard-ttl",
    "ttl, picket.defaults.hard-ttl",
    "caches.feed.capacity, picket.caches.feed.max-entries",
    "defaults.maximumSize, picket.defaults.max-entries",
    "caches.feed.max-idle, The settings of a cache are"
  })
  void settingOfAnotherProviderGetsSpecificAdvice(String name, String advice) {
    assertRejected(() -> loadLocal(name + "=1000"))
        .withMessageContaining(advice)
        .withMessageNotContaining("nearest");
  }

  @ParameterizedTest
  @CsvSource({
    "max-memory, 0",
    "max-memory, -1M",
    "max-memory, lots",
    "max-memory, 99999999999999T",
    "leases, maybe",
    "serial-filter, maxdepth=x",
    "defaults.load-wait, 0s",
    "defaults.load-wait, 2d",
    "caches.c.hard-ttl, -1s",
    "caches.c.hard-ttl, 60",
    "caches.c.hard-ttl, 999999999d",
    "caches.c.soft-ttl, 1 fortnight",
    "caches.c.max-memory, 0",
    "caches.c.max-entries, 0",
    "caches.c.max-entries, -1",
    "caches.c.max-entries, 2.5",
    "caches.c.max-entries, 10K",
    "defaults.max-entries, 99999999999",
    "caches.c.compression, gzip",
    "defaults.compression, on",
    "caches.c.shared, 2",
    "caches.c, 1",
    "redis, x",
    "namespace, ' '",
    "scylla.driver, x",
    "scylla.keyspace, a;b",
    "scylla.keyspace, 1a",
    "scylla.replication-factor, 0",
    "scylla.replication-factor, 2.5",
    "scylla.contact-points, ''",
    "scylla.contact-points, a:99999",
    "scylla.username, alone",
    "scylla.password, alone"
  })
  void invalidValueIsRejectedWithSettingName(String name, String value) {
    assertRejected(() -> loadShared(name + "=" + value))
        .withMessageContaining("picket." + name + " (from the properties given")
        .withNoCause();
  }

  @Test
  void softTtlAboveHardTtlIsRejectedAcrossBlocks() {
    assertRejected(() -> loadLocal("defaults.soft-ttl=2h", "caches.c.hard-ttl=1h"))
        .withMessageContainingAll("picket.caches.c.soft-ttl", "picket.caches.c.hard-ttl");
  }

  @Test
  void incompleteSharedModeNamesMissingSettings() {
    assertRejected(() -> loadLocal("namespace=n"))
        .withMessageContaining("needs picket.redis.url as well");
    assertRejected(() -> loadLocal("redis.url=redis://r"))
        .withMessageContaining("needs picket.namespace as well");
    assertRejected(() -> loadLocal("scylla.contact-points=s"))
        .withMessageContaining("needs picket.namespace and picket.redis.url as well");
    assertRejected(() -> loadLocal("namespace=n", "scylla.contact-points=s"))
        .withMessageContaining("needs picket.redis.url as well");
    assertRejected(() -> loadLocal("redis.url=redis://r", "scylla.contact-points=s"))
        .withMessageContaining("needs picket.namespace as well");
  }

  @Test
  void namespaceAndRedisUrlSelectRedisAlone() {
    var sharedMode = loadLocal("namespace=n", "redis.url=redis://r").sharedMode();
    assertThat(sharedMode.namespace()).isEqualTo("n");
    assertThat(sharedMode.scylla()).isNull();
  }

  @Test
  void namespaceIsAnyWellFormedStringOfBoundedLength() {
    for (String namespace : List.of("{a}:'b' \"é\" ${c}", "😀".repeat(256), "007")) {
      assertThat(loadShared("namespace=" + namespace).namespace()).isEqualTo(namespace);
    }
    assertRejected(() -> loadShared("namespace=" + "n".repeat(257))).withMessageContaining("256");
    assertRejected(() -> loadShared("namespace=a" + (char) 0xD800))
        .withMessageContaining("well-formed");
  }

  @Test
  void systemPropertiesAreReadAtEachLoad() {
    String key = "picket.caches.set-by-system-property.load-wait";
    try {
      for (int seconds = 1; seconds <= 2; seconds++) {
        System.setProperty(key, seconds + "s");
        var settings = Settings.load(NO_FILE, LOADER, new Properties());
        assertThat(settings.getCacheSettings("set-by-system-property").loadWait())
            .hasSeconds(seconds);
      }
    } finally {
      System.clearProperty(key);
    }
  }

  @Test
  void everySettingIsDocumented() throws IOException {
    String page = Files.readString(Path.of("../docs/settings.md"));
    String caches = page.substring(page.indexOf("## Caches"), page.indexOf("## Redis"));
    for (String name : SettingNames.CONNECTION) {
      assertThat(page.lines())
          .as(name)
          .anyMatch(row ->
              row.startsWith("| `" + name + "` |")
                  && row.endsWith("`" + SettingNames.toEnvironmentVariable(name) + "` |"));
    }
    SettingNames.MANAGER.forEach(
        name -> assertThat(page.replace(caches, "")).contains("| `" + name + "` |"));
    SettingNames.CACHE.forEach(name -> assertThat(caches).contains("| `" + name + "` |"));
  }
}
