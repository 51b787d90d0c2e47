package dev.picket.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.EntryReport;
import dev.picket.PicketCache;
import dev.picket.PicketManager;
import dev.picket.formats.StoredRows.Row;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Rows that an earlier release stored, and corrupt rows. */
class RowFormatTest {
  record Line(String product, int quantity, DayOfWeek day) implements Serializable {}

  /** The entries in {@code formats/1.txt}. Neither they nor that file may change. */
  @SuppressWarnings("JavaUtilDate")
  static final Map<Object, Object> FORMAT_1 =
      Map.of(
          "clé",
          "välue",
          42L,
          new Line("tea", 2, DayOfWeek.MONDAY),
          new UUID(1, 2),
          new ArrayList<>(List.of(new Date(1), new BigDecimal("1.50"))),
          new Line("key", 1, DayOfWeek.FRIDAY),
          new HashMap<>(Map.of("a", 1)),
          List.of(1, Set.of(DayOfWeek.SUNDAY), Map.of("on", LocalDate.of(2027, 1, 5))),
          true);

  @AutoClose private final StoredRows rows = new StoredRows();

  private static List<Row> loadFixture() throws IOException {
    return loadFixture("1.txt");
  }

  private static List<Row> loadFixture(String file) throws IOException {
    try (InputStream in = RowFormatTest.class.getResourceAsStream("/formats/" + file)) {
      return new String(in.readAllBytes(), UTF_8).lines().map(Row::parse).toList();
    }
  }

  private static Map<Object, Object> readAllEntries(Cache<Object, Object> cache) {
    Map<Object, Object> entries = new HashMap<>();
    cache.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    return entries;
  }

  @Test
  void rowsOfFormat1AreDecodedAndClearedAcrossPartitions() throws IOException {
    try (var clusterRows = new StoredRows(Servers.shared().withSharedCluster())) {
      loadFixture().forEach(row -> clusterRows.insert("c", row));
      Cache<Object, Object> cache = clusterRows.open("c");

      assertThat(cache.getAll(FORMAT_1.keySet())).isEqualTo(FORMAT_1);
      assertThat(readAllEntries(cache)).isEqualTo(FORMAT_1);
      cache.clear();
      assertThat(readAllEntries(cache)).isEmpty();
    }
  }

  @Test
  void rowsOfFormat1AreDecoded() throws IOException {
    loadFixture().forEach(row -> rows.insert("c", row));
    Cache<Object, Object> cache = rows.open("c");

    assertThat(cache.getAll(FORMAT_1.keySet())).isEqualTo(FORMAT_1);
    assertThat(readAllEntries(cache)).isEqualTo(FORMAT_1);
  }

  @Test
  @SuppressWarnings("unchecked")
  void writeStampIsReportedAndEarlierRowsHaveNoWriter() throws IOException {
    loadFixture().forEach(row -> rows.insert("earlier", row));
    loadFixture("1-stamped.txt").forEach(row -> rows.insert("stamped", row));
    PicketCache<Object, Object> earlier = rows.open("earlier").unwrap(PicketCache.class);
    PicketCache<Object, Object> stamped = rows.open("stamped").unwrap(PicketCache.class);

    assertThat(readAllEntries(stamped)).isEqualTo(FORMAT_1);
    assertThat(stamped.inspect(42L).writer()).isEqualTo("a4ec699c-214e-4749-8ced-655f6b967a85");
    assertThat(stamped.inspect(42L).writtenAt())
        .isBetween("2027-01-10T00:00:00Z", "2027-01-11T00:00:00Z");
    assertThat(earlier.inspect(42L).state()).isEqualTo(EntryReport.State.FRESH);
    assertThat(earlier.inspect(42L).writer()).isNull();
  }

  /**
   * Inserts rows with own TTLs of a century or two and with tags, and the versions of those tags.
   */
  private void insertFormat2Rows() throws IOException {
    loadFixture("2.txt").forEach(row -> rows.insert("c", row));
    loadFixture("2-tags.txt").forEach(row -> rows.insert("$picket.tags", row));
  }

  @Test
  @SuppressWarnings("unchecked")
  void rowsOfFormat2AreDecodedWithTheirDeadlinesAndTags() throws IOException {
    insertFormat2Rows();
    PicketCache<Object, Object> cache = rows.open("c").unwrap(PicketCache.class);

    assertThat(readAllEntries(cache)).isEqualTo(Map.of("ttl", "a", "tag", "b", "both", "c"));
    assertThat(cache.inspect("ttl").hardDeadline())
        .isBetween("2226-01-01T00:00:00Z", "2227-01-01T00:00:00Z");
    assertThat(cache.inspect("both").softDeadline())
        .isBetween("2126-01-01T00:00:00Z", "2127-01-01T00:00:00Z");
    rows.manager.unwrap(PicketManager.class).invalidateTag("é");
    assertThat(readAllEntries(cache)).containsOnlyKeys("ttl", "tag");
    rows.manager.unwrap(PicketManager.class).invalidateTag("tenant:7");
    assertThat(readAllEntries(cache)).containsOnlyKeys("ttl");
    assertThat(rows.manager.unwrap(PicketManager.class).storedCaches()).containsExactly("c");
  }

  @Test
  void undecodableRowWithInvalidatedTagIsAbsentToPutIfAbsent() throws IOException {
    insertFormat2Rows();
    Cache<String, Long> cache =
        rows.manager.createCache(
            "c", new MutableConfiguration<String, Long>().setTypes(String.class, Long.class));

    assertThat(cache.putIfAbsent("tag", 1L)).isFalse();
    rows.manager.unwrap(PicketManager.class).invalidateTag("tenant:7");
    assertThat(cache.putIfAbsent("tag", 1L)).isTrue();
  }

  @Test
  void corruptRowsAreCountedMissesAndCanBeOverwritten() throws IOException, JMException {
    var random = new Random(1);
    for (int iteration = 0; iteration < 30; iteration++) {
      String name = "c" + iteration;
      for (Row row : loadFixture()) {
        rows.insert(
            name,
            new Row(
                row.bucket(),
                row.digest(),
                corruptHex(row.key(), random),
                corruptHex(row.entry(), random)));
      }
      Cache<Object, Object> cache = rows.open(name);

      assertThat(cache.getAll(FORMAT_1.keySet())).isEmpty();
      assertThat(getDecodeMissCount(name)).isEqualTo((long) FORMAT_1.size());
      assertThat(readAllEntries(cache)).isEmpty();
      cache.putAll(FORMAT_1);
      assertThat(readAllEntries(cache)).isEqualTo(FORMAT_1);
    }
  }

  @Test
  void entryOfAnotherKeyIsMiss() throws IOException {
    List<Row> all = loadFixture();
    for (int i = 0; i < all.size(); i++) {
      Row row = all.get(i);
      String entry = all.get((i + 1) % all.size()).entry();
      rows.insert("c", new Row(row.bucket(), row.digest(), row.key(), entry));
    }

    assertThat(rows.open("c").getAll(FORMAT_1.keySet())).isEmpty();
  }

  @Test
  void rowWithSameDigestButAnotherStoredKeyIsMiss() throws IOException {
    List<Row> all = loadFixture();
    for (int i = 0; i < all.size(); i++) {
      Row row = all.get(i);
      rows.insert(
          "c",
          new Row(row.bucket(), row.digest(), all.get((i + 1) % all.size()).key(), row.entry()));
    }
    Cache<Object, Object> cache = rows.open("c");

    assertThat(cache.getAll(FORMAT_1.keySet())).isEmpty();
    assertThat(cache.getAndPut(42L, "new")).isNull();
    assertThat(cache.putIfAbsent("clé", "new")).isTrue();
  }

  @Test
  void liveRowThatCannotBeDecodedIsPresentToPutIfAbsent() throws IOException {
    loadFixture().forEach(row -> rows.insert("c", row));
    // The row contains a Line, which is not the value type of this cache.
    Cache<Long, String> cache =
        rows.manager.createCache(
            "c", new MutableConfiguration<Long, String>().setTypes(Long.class, String.class));

    assertThat(cache.putIfAbsent(42L, "from the row")).isFalse();
    assertThat(cache.get(42L)).isNull();
    assertThat(cache.putIfAbsent(42L, "from memory")).isFalse();
    cache.put(42L, "replaced");
    assertThat(cache.get(42L)).isEqualTo("replaced");
  }

  private Object getDecodeMissCount(String cache) throws JMException {
    String manager = rows.manager.getURI().toString().replace(':', '.');
    var name =
        "javax.cache:type=CacheStatistics,CacheManager=%s,Cache=%s".formatted(manager, cache);
    return ManagementFactory.getPlatformMBeanServer()
        .getAttribute(new ObjectName(name), "DecodeMisses");
  }

  private static String corruptHex(String hex, Random random) {
    byte[] bytes = HexFormat.of().parseHex(hex);
    switch (random.nextInt(4)) {
      case 0 -> bytes = Arrays.copyOf(bytes, random.nextInt(1, bytes.length));
      case 1 -> bytes = Arrays.copyOf(bytes, bytes.length + random.nextInt(1, 50));
      case 2 -> random.nextBytes(bytes);
      default -> bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
    }
    return HexFormat.of().formatHex(bytes);
  }
}
