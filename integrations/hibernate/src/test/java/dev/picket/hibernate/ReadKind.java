package dev.picket.hibernate;

import dev.picket.hibernate.Model.Product;
import org.hibernate.KeyType;
import org.hibernate.Session;

/** The APIs that read a product's generation through the cache. */
enum ReadKind {
  ENTITY,
  COLLECTION,
  /** Returns 1 for generation 1, and 2 for any later generation. */
  NATURAL_ID,
  QUERY,
  ENTITY_QUERY,
  NATIVE_QUERY;

  long readGeneration(Session session, long id) {
    return switch (this) {
      case ENTITY -> session.find(Product.class, id).price;
      case COLLECTION ->
          session.find(Product.class, id).tags.stream().mapToLong(tag -> tag).max().orElse(0);
      case NATURAL_ID ->
          session.find(Product.class, Product.formatCode(id, 1), KeyType.NATURAL) == null ? 2 : 1;
      case QUERY ->
          session
              .createSelectionQuery("select price from Product where id = ?1", Long.class)
              .setParameter(1, id)
              .setCacheable(true)
              .getSingleResult();
      case ENTITY_QUERY ->
          session
              .createSelectionQuery("from Product where id = ?1", Product.class)
              .setParameter(1, id)
              .setCacheable(true)
              .setCacheRegion("products")
              .getSingleResult()
              .price;
      case NATIVE_QUERY ->
          session
              .createNativeQuery("select max(tag) from tags where product = ?1", Long.class)
              .addSynchronizedQuerySpace("tags")
              .setParameter(1, id)
              .setCacheable(true)
              .getSingleResult();
    };
  }
}
