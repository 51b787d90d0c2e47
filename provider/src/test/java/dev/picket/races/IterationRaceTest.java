package dev.picket.races;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.testkit.Recording;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.cache.Cache;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Iteration over rows that are prefetched, and are not in the near cache. */
class IterationRaceTest extends AbstractRaceTest {
  private static Map<String, String> createEntries(int count, String value) {
    return IntStream.range(0, count).boxed().collect(toMap(i -> "k" + i, _ -> value));
  }

  private static List<String> readValues(Iterator<Cache.Entry<String, String>> entries) {
    List<String> values = new ArrayList<>();
    entries.forEachRemaining(entry -> values.add(entry.getValue()));
    return values;
  }

  private static long countMatches(Recording recording, String text) {
    return Pattern.compile(text).matcher(recording.getRequests()).results().count();
  }

  /** Stores five entries, and returns an iterator that has prefetched the last four. */
  private static Iterator<Cache.Entry<String, String>> startIteration(Node writer, Node reader) {
    waitUntil(() -> writer.cache().putAll(createEntries(5, "old")));
    var entries = reader.cache().iterator();
    assertThat(entries.next().getValue()).isEqualTo("old");
    return entries;
  }

  /** Returns once {@code node} holds a lease. */
  private static Node awaitLease(Node node) {
    node.putWithRetry("probe", "v");
    node.awaitCachedInMemory("probe", "v");
    node.cache().remove("probe");
    return node;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void writeAfterPrefetchIsReturned(boolean leased) {
    Node writer = startNode();
    var entries =
        startIteration(writer, leased ? awaitLease(startNode()) : startNodeWithoutLeases());

    writer.cache().putAll(createEntries(5, "new"));

    assertThat(readValues(entries)).hasSize(4).containsOnly("new");
  }

  @Test
  void writeOfOwnInstanceAfterPrefetchIsReturned() {
    Node reader = awaitLease(startNode());
    var entries = startIteration(startNode(), reader);

    reader.cache().putAll(createEntries(5, "new"));

    assertThat(readValues(entries)).hasSize(4).containsOnly("new");
  }

  @Test
  void clearAfterPrefetchEndsIteration() {
    Node writer = startNode();
    var entries = startIteration(writer, awaitLease(startNode()));

    writer.cache().clear();

    assertThat(readValues(entries)).isEmpty();
  }

  @Test
  void readerThatMissedRevocationReturnsNoPrefetchedValue() {
    Node writer = startNode();
    Node reader = awaitLease(startNode());
    var entries = startIteration(writer, reader);

    reader.redis().cut();
    writer.cache().putAll(createEntries(5, "new"));

    assertThat(readValues(entries)).hasSize(4).containsOnly("new");
  }

  @Test
  void iterationReturnsEachKeyOnceWithoutRedisCallPerKeyOrEviction() {
    Node writer = startNode();
    Map<String, String> expected = createEntries(2000, "v");
    waitUntil(() -> writer.cache().putAll(expected));
    overrides.setProperty("picket.defaults.max-memory", "4K");
    Node reader = startNode();

    // Repeated, since on a busy machine the lease can expire.
    waitUntil(() -> {
      reader.awaitCachedInMemory("k0", "v");
      List<String> keys = new ArrayList<>();
      try (Recording requests = reader.redis().startRecording()) {
        reader.cache().forEach(entry -> keys.add(entry.getKey()));
        assertThat(countMatches(requests, ":fence:")).isEqualTo(expected.size() - 1);
        assertThat(countMatches(requests, "EVALSHA")).isBetween(20L, 200L);
      }
      assertThat(keys).hasSameSizeAs(expected.keySet());
      assertThat(Set.copyOf(keys)).isEqualTo(expected.keySet());
      assertThat(keys).filteredOn(key -> reader.peekMemory(key) != null).containsExactly("k0");
    });
  }
}
