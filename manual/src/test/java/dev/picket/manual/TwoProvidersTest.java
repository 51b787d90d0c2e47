package dev.picket.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketCachingProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Verifies the provider selection that docs/moving.md describes, with all four other providers on
 * the class path.
 */
class TwoProvidersTest {
  private static final String PICKET = "dev.picket.PicketCachingProvider";
  private static final String CAFFEINE =
      "com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider";
  private static final String EHCACHE = "org.ehcache.jsr107.EhcacheCachingProvider";
  private static final String PROVIDER_PROPERTY = "javax.cache.spi.CachingProvider";

  // Caching caches the providers per class loader, so each test uses a new loader.
  private final ClassLoader loader = new ClassLoader(getClass().getClassLoader()) {};

  @AfterEach
  void clearProperty() {
    System.clearProperty(PROVIDER_PROPERTY);
  }

  @Test
  void pageListsEveryProvider() throws IOException {
    String page = Files.readString(Path.of("../docs/moving.md"));

    assertThat(Caching.getCachingProviders(loader))
        .hasSize(5)
        .allSatisfy(provider -> assertThat(page).contains(provider.getClass().getName()));
  }

  @Test
  void defaultProviderLookupFailsWithMultipleProviders() {
    assertThatThrownBy(() -> Caching.getCachingProvider(loader))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("Multiple CachingProviders");
  }

  @Test
  void systemPropertySelectsProviderUntilAnotherIsLoaded() {
    System.setProperty(PROVIDER_PROPERTY, PICKET);
    assertThat(Caching.getCachingProvider(loader)).isInstanceOf(PicketCachingProvider.class);

    Caching.getCachingProvider(CAFFEINE, loader);
    assertThatThrownBy(() -> Caching.getCachingProvider(loader))
        .hasMessageContaining("Multiple CachingProviders");
  }

  @ParameterizedTest
  @ValueSource(strings = {CAFFEINE, EHCACHE})
  void cachesWithSameNameAreSeparatePerProvider(String otherProvider) {
    var configuration = new MutableConfiguration<String, String>().setStatisticsEnabled(true);
    try (CacheManager picket = Caching.getCachingProvider(PICKET, loader).getCacheManager();
        CacheManager otherManager =
            Caching.getCachingProvider(otherProvider, loader).getCacheManager()) {
      Cache<String, String> otherCache = otherManager.createCache("prices", configuration);
      Cache<String, String> picketCache = picket.createCache("prices", configuration);

      otherCache.put("tea", "3.50");
      picketCache.put("tea", "3.75");

      assertThat(otherCache.get("tea")).isEqualTo("3.50");
      assertThat(picketCache.get("tea")).isEqualTo("3.75");
    }
  }
}
