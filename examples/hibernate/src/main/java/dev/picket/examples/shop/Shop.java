package dev.picket.examples.shop;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** One instance of the application. It refers to Picket only through {@code cacheSettings}. */
final class Shop implements AutoCloseable {
  /** The data shown on a product page. */
  record Page(int cents, Set<String> labels, int cheapestCents) {}

  private final LongAdder statementCount = new LongAdder();
  private final SessionFactory factory;

  Shop(String databaseUrl, Map<?, ?> cacheSettings) {
    var configuration =
        new Configuration()
            .addAnnotatedClass(Product.class)
            .setProperty("hibernate.connection.url", databaseUrl)
            .setStatementInspector(sql -> {
              statementCount.increment();
              return sql;
            });
    configuration.getProperties().putAll(cacheSettings);
    factory = configuration.buildSessionFactory();
  }

  void createProducts(int productCount, int cents) {
    factory.getSchemaManager().create(false);
    factory.inTransaction(session -> {
      for (int id = 0; id < productCount; id++) {
        session.persist(new Product(id, "Product " + id, cents));
      }
    });
  }

  Page viewProduct(long id) {
    return factory.fromTransaction(session -> {
      Product product = session.find(Product.class, id);
      int cheapest =
          session
              .createSelectionQuery("select min(cents) from Product", Integer.class)
              .setCacheable(true)
              .getSingleResult();
      return new Page(product.cents, Set.copyOf(product.labels), cheapest);
    });
  }

  void putOnSale(long id, int cents) {
    factory.inTransaction(session -> {
      Product product = session.find(Product.class, id);
      product.cents = cents;
      product.labels.add("sale");
    });
  }

  long getStatementCount() {
    return statementCount.sum();
  }

  @Override
  public void close() {
    factory.close();
  }
}
