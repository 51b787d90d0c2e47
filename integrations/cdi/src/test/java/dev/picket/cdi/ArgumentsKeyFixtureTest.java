package dev.picket.cdi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.testkit.Servers;
import jakarta.enterprise.context.Dependent;
import java.io.IOException;
import java.util.Properties;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheResult;
import org.junit.jupiter.api.Test;

/**
 * Pins the class and field names of {@link ArgumentsKey}, which are part of its digest. Commit
 * f175d48 wrote the fixture, which is never regenerated. Each line is a row's bucket, followed by
 * its digest, key and entry in hexadecimal.
 */
class ArgumentsKeyFixtureTest {
  @Dependent
  @CacheDefaults(cacheName = "prices")
  static class FixtureService {
    @CacheResult
    String find() {
      return "miss";
    }

    @CacheResult
    String find(Object argument) {
      return "miss";
    }

    @CacheResult
    String find(String name, long id) {
      return "miss";
    }
  }

  @Test
  void rowsOfAnEarlierReleaseAreHits() throws IOException {
    Properties settings = Servers.shared().settings();
    try (var container = WeldContainers.start(settings, FixtureService.class)) {
      insertFixtureRows(settings);
      FixtureService service = container.select(FixtureService.class).get();

      assertThat(service.find()).isEqualTo("stored for []");
      assertThat(service.find("tea")).isEqualTo("stored for [tea]");
      assertThat(service.find(null)).isEqualTo("stored for [null]");
      assertThat(service.find(new int[] {1, 2})).isEqualTo("stored for [[1, 2]]");
      assertThat(service.find("tea", 42)).isEqualTo("stored for [tea, 42]");

      // Iteration decodes the stored keys.
      Cache<Object, Object> cache = container.select(CacheManager.class).get().getCache("prices");
      assertThat(cache)
          .hasSize(5)
          .allSatisfy(
              entry -> assertThat(entry.getValue()).isEqualTo("stored for " + entry.getKey()));
    }
  }

  private void insertFixtureRows(Properties settings) throws IOException {
    String keyspace = settings.getProperty("picket.scylla.keyspace", "picket");
    try (var fixture = getClass().getResourceAsStream("rows-f175d48.txt");
        var cql = Servers.shared().openCql()) {
      for (String line : new String(fixture.readAllBytes(), UTF_8).lines().toList()) {
        String[] columns = line.split(" ", -1);
        cql.execute(
            """
            INSERT INTO %s.picket_entries (namespace, cache, bucket, digest, key, entry)
            VALUES (?, 'prices', %s, 0x%s, 0x%s, 0x%s) USING TIMESTAMP 0
            """
                .formatted(keyspace, columns[0], columns[1], columns[2], columns[3]),
            settings.getProperty("picket.namespace"));
      }
    }
  }
}
