package dev.picket.hibernate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import com.datastax.oss.driver.api.core.CqlSession;
import dev.picket.hibernate.Model.Product;
import dev.picket.hibernate.Model.Review;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.hibernate.Session;
import org.hibernate.Version;
import org.hibernate.cache.spi.CacheImplementor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Pins key digests and stored values. Each fixture has the CQL rows that the commit in its name
 * wrote for every {@link ReadKind} of product 1, and for entity and collection reads under a
 * tenant, if it has one. The names and mappings of {@link Product} and {@link Review} are in those
 * rows.
 */
class StoredRowsTest {
  private static final String FIXTURE_HIBERNATE_VERSION = "7.4.17.Final";

  private final String namespace = "rows-" + UUID.randomUUID();
  private final Properties settings = Servers.shared().settings(namespace);

  @ParameterizedTest
  @CsvSource({"/rows-f175d48.txt, ", "/rows-e3a9a95.txt, acme"})
  void rowsOfEarlierReleasesAreHits(String fixture, String tenant) throws IOException {
    // The tables stay empty, so only the fixture can supply product 1.
    try (var node =
        new Node(Node.createDatabaseUrl(), settings, List.of(Product.class, Review.class))
            .createTables()) {
      // Hibernate opens a named query region on first use.
      node.factory.getCache().unwrap(CacheImplementor.class).getQueryResultsCache("products");
      Map<String, List<String[]>> rowsByCache = insertRows(fixture);

      assertThat(rowsByCache).hasSize(6);
      rowsByCache.forEach((name, rows) -> {
        var cache = node.getCache(name);
        assertThat(cache)
            .as(name)
            .hasSameSizeAs(rows)
            .allMatch(entry -> cache.get(entry.getKey()) != null);
      });

      // Hibernate's version is in the mapping fingerprint, so under another one entries are misses.
      assumeThat(Version.getVersionString()).isEqualTo(FIXTURE_HIBERNATE_VERSION);
      node.assertGeneration(1, 1);
      try (Session session =
          node.factory.withOptions().tenantIdentifier((Object) tenant).openSession()) {
        assertThat(ReadKind.COLLECTION.readGeneration(session, 1)).isOne();
      }
    }
  }

  /** A fixture line has the columns cache, bucket, digest, key and entry. Blobs are hexadecimal. */
  private Map<String, List<String[]>> insertRows(String fixture) throws IOException {
    String keyspace = settings.getProperty("picket.scylla.keyspace", "picket");
    try (InputStream in = getClass().getResourceAsStream(fixture);
        CqlSession cql = Servers.shared().openCql()) {
      List<String[]> rows =
          new String(in.readAllBytes(), UTF_8).lines().map(line -> line.split(" ", -1)).toList();
      for (String[] row : rows) {
        cql.execute(
            "INSERT INTO %s.picket_entries (namespace, cache, bucket, digest, key, entry)"
                    .formatted(keyspace)
                + " VALUES ('%s', ".formatted(namespace)
                + "'%s', %s, 0x%s, 0x%s, 0x%s) USING TIMESTAMP 0".formatted((Object[]) row));
      }
      return rows.stream().collect(groupingBy(row -> row[0]));
    }
  }
}
