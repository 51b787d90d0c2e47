package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.testkit.Servers;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.hibernate.CacheMode;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two releases of an application that run concurrently on one table. */
class RollingUpgradeTest {
  @Entity
  @Table(name = "Person")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Person {
    @Id int id;
    String family;
    String given;
  }

  private static final String MAPPING =
      """
      <entity-mappings xmlns="http://www.hibernate.org/xsd/orm/mapping" version="7.0">
        <entity class="%s">
          <table name="Person"/>
          <attributes>
            <basic name="family"><column name="given"/></basic>
            <basic name="given"><column name="family"/></basic>
          </attributes>
        </entity>
      </entity-mappings>
      """
          .formatted(Person.class.getName());

  @Test
  void releasesWithDifferentMappingsShareInvalidationsButNotEntries(@TempDir Path directory)
      throws IOException {
    String databaseUrl = Node.createDatabaseUrl();
    Properties settings = Servers.shared().settings();
    Path swapped = Files.writeString(directory.resolve("orm.xml"), MAPPING);
    try (var old = new Node(databaseUrl, settings, List.of(Person.class)).createTables();
        var next =
            new Node(
                databaseUrl,
                settings,
                c -> c.addAnnotatedClass(Person.class).addFile(swapped.toFile()))) {
      var person = new Person();
      person.family = "a";
      person.given = "b";
      old.factory.inTransaction(session -> session.persist(person));

      old.awaitHit(() -> readFamilyName(old));
      assertThat(next.countStatements(() -> assertThat(readFamilyName(next)).isEqualTo("b")))
          .isOne();

      next.awaitHit(() -> readFamilyName(next));
      old.factory.inTransaction(session -> loadBypassingCache(session).given = "c");
      assertThat(readFamilyName(next)).isEqualTo("c");

      old.awaitHit(() -> readFamilyName(old));
      next.factory.inTransaction(session -> loadBypassingCache(session).given = "d");
      assertThat(readFamilyName(old)).isEqualTo("d");
    }
  }

  @Test
  void widenedIdTypeGivesEqualKey() {
    assertThat(
            DomainKeyFactory.createKey(
                "role", null, new Object[] {7, new byte[] {1}, new BigDecimal("1.0")}))
        .isEqualTo(
            DomainKeyFactory.createKey(
                "role", null, new Object[] {7L, new byte[] {1}, BigDecimal.ONE}))
        .isNotEqualTo(
            DomainKeyFactory.createKey(
                "role", null, new Object[] {7L, new byte[] {2}, BigDecimal.ONE}));
  }

  /** Loads without a fill, which would replace the other release's entry. */
  private static Person loadBypassingCache(Session session) {
    session.setCacheMode(CacheMode.IGNORE);
    return session.find(Person.class, 0);
  }

  private static String readFamilyName(Node node) {
    return node.factory.fromSession(session -> session.find(Person.class, 0).family);
  }
}
