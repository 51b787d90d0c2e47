package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.hibernate.Model.Product;
import jakarta.persistence.Cacheable;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One table under several entities or spellings. */
class TableAliasesTest {
  private final String databaseUrl = Node.createDatabaseUrl();
  @AutoClose private final Node schema = new Node(databaseUrl, Map.of());

  @AutoClose
  private final Node node =
      new Node(
          databaseUrl,
          Map.of(),
          List.of(Product.class, Model.Review.class, Summary.class, NarrowSummary.class));

  private long id;

  @Entity(name = "Summary")
  @Table(name = "PRODUCT")
  @Cacheable
  static class Summary {
    @Id long id;
    long price;
  }

  /** Its id type differs from Product's, so a write cannot compute its key. */
  @Entity(name = "NarrowSummary")
  @Table(name = "Product")
  @Cacheable
  static class NarrowSummary {
    @Id
    @Column(name = "id")
    int number;

    long price;
  }

  @BeforeEach
  void insertProduct() {
    id = schema.createTables().insertProduct();
  }

  private List<Long> readSummaries() {
    return node.factory.fromTransaction(session ->
        List.of(
            session.find(Summary.class, id).price,
            session.find(NarrowSummary.class, (int) id).price,
            session
                .createSelectionQuery("select price from Summary", Long.class)
                .setCacheable(true)
                .getSingleResult()));
  }

  private long queryPrice(String table) {
    return node.factory.fromTransaction(session ->
        session
            .createNativeQuery("select price from Product", Long.class)
            .addSynchronizedQuerySpace(table)
            .setCacheable(true)
            .getSingleResult());
  }

  private void updatePrice(String table) {
    node.factory.inTransaction(session ->
        session
            .createNativeQuery("update Product set price = 2", Object.class)
            .addSynchronizedQuerySpace(table)
            .executeUpdate());
  }

  @ParameterizedTest
  @EnumSource
  void writeInvalidatesOtherEntitiesOfItsTable(AbstractRegionContractTest.WriteKind write) {
    node.awaitNonNullHit(this::readSummaries);
    write.execute(node, id);
    assertThat(readSummaries()).containsOnly(2L);
  }

  @Test
  void entityWithTheSameIdKeepsItsOtherRows() {
    long otherId = node.insertProduct();
    node.factory.inSession(session -> session.find(Summary.class, otherId));
    node.updateProduct(id, 2);
    assertThat(node.factory.getCache().contains(Summary.class, otherId)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"product", "\"PRODUCT\"", "public.product"})
  void nativeStatementsMaySpellATableDifferently(String table) {
    node.awaitHit(() -> queryPrice(table));
    node.updateProduct(id, 3);
    assertThat(queryPrice(table)).isEqualTo(3);

    node.awaitNonNullHit(this::readSummaries);
    updatePrice(table);
    assertThat(readSummaries()).containsOnly(2L);
    assertThat(node.readGeneration(ReadKind.ENTITY, id)).isEqualTo(2);
  }

  @Test
  void unmappedTableMayBeSpelledDifferently() {
    node.awaitHit(() -> queryPrice("Price_View"));
    updatePrice("PRICE_VIEW");
    assertThat(queryPrice("Price_View")).isEqualTo(2);
  }
}
