package dev.picket.formats;

import com.datastax.oss.driver.api.core.CqlSession;
import dev.picket.testkit.Servers;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Properties;
import java.util.UUID;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;

/** A shared cache manager, with direct CQL access to its rows. */
final class StoredRows implements AutoCloseable {
  /** The columns that follow the namespace and the cache. Blobs are in hexadecimal. */
  record Row(int bucket, String digest, String key, String entry) {
    static Row parse(String line) {
      String[] columns = line.split(" ", -1);
      return new Row(Integer.parseInt(columns[0]), columns[1], columns[2], columns[3]);
    }
  }

  final CacheManager manager;
  private final String namespace = "rows-" + UUID.randomUUID();
  private final CqlSession cql = Servers.shared().openCql();
  private final String table;

  StoredRows() {
    this(Servers.shared());
  }

  StoredRows(Servers servers) {
    Properties settings = servers.settings(namespace);
    table = settings.getProperty("picket.scylla.keyspace", "picket") + ".picket_entries";
    manager =
        Caching.getCachingProvider()
            .getCacheManager(URI.create("urn:" + namespace), null, settings);
  }

  Cache<Object, Object> open(String cache) {
    return manager.createCache(cache, new MutableConfiguration<>().setStatisticsEnabled(true));
  }

  /** Inserts {@code row} with timestamp 0, so that any write replaces it. */
  void insert(String cache, Row row) {
    cql.execute(
        "INSERT INTO %s (namespace, cache, bucket, digest, key, entry) VALUES (?, ?, ?, ?, ?, ?)"
                .formatted(table)
            + " USING TIMESTAMP 0",
        namespace,
        cache,
        row.bucket,
        toBlob(row.digest),
        toBlob(row.key),
        toBlob(row.entry));
  }

  private static ByteBuffer toBlob(String hex) {
    return ByteBuffer.wrap(HexFormat.of().parseHex(hex));
  }

  @Override
  public void close() {
    manager.close();
    cql.close();
  }
}
