package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ObjectInputStream;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The fixture has, by cache, every key and value that release 0.1.0 stored for each {@link
 * ReadKind} of product 1. Their class and field names are in rows and key digests.
 */
class StoredEntriesTest {
  @Test
  @SuppressWarnings({
    "unchecked",
    "BanSerializableRead"
  }) // The fixture's type; it is a test resource.
  void entriesOfFirstReleaseHaveTheCurrentKeysAndClasses() throws Exception {
    Map<String, Map<Object, Object>> fixture;
    try (var in = new ObjectInputStream(getClass().getResourceAsStream("/entries-0.1.0.ser"))) {
      fixture = (Map<String, Map<Object, Object>>) in.readObject();
    }
    assertThat(fixture.values()).hasSize(6).allSatisfy(entries -> assertThat(entries).isNotEmpty());
    try (var node = new Node(Node.createDatabaseUrl(), Map.of()).createTables()) {
      node.factory.inTransaction(
          session -> session.persist(Model.Product.createFirstGeneration(1)));
      node.cacheProduct(1);
      fixture.forEach((name, entries) ->
          assertThat(node.getCache(name))
              .as(name)
              .extracting(entry -> entry.getValue().getClass().getName())
              .containsExactlyInAnyOrderElementsOf(
                  entries.values().stream().map(value -> value.getClass().getName()).toList()));
      fixture.forEach((name, entries) ->
          entries.keySet().stream()
              // A query's key has Hibernate's SQL, which its next version may change.
              .filter(key -> key instanceof DomainKey || key instanceof String)
              .forEach(
                  key -> assertThat(node.getCache(name).containsKey(key)).as("%s", key).isTrue()));
    }
  }
}
