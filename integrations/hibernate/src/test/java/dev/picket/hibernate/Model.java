package dev.picket.hibernate;

import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;

/** The test entities. The class and attribute names of Product and Review are in the fixtures. */
final class Model {
  static final List<Class<?>> ENTITY_CLASSES =
      List.of(Product.class, Review.class, Site.class, Stock.class, Visit.class);

  private Model() {}

  enum Area {
    NORTH,
    SOUTH
  }

  /** In generation n, its price and only tag are n, and its code ends in n. */
  @Entity(name = "Product")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = "products")
  @NaturalIdCache(region = "codes")
  static class Product {
    @Id long id;

    @NaturalId(mutable = true)
    String code;

    long price;
    byte[] picture = {1};

    @ElementCollection
    @CollectionTable(name = "tags", joinColumns = @JoinColumn(name = "product"))
    @Column(name = "tag")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = "tags")
    Set<Long> tags = new HashSet<>();

    @OneToMany(mappedBy = "product")
    @Cache(usage = CacheConcurrencyStrategy.NONSTRICT_READ_WRITE, region = "reviews")
    Set<Review> reviews = new HashSet<>();

    static Product createFirstGeneration(long id) {
      var product = new Product();
      product.id = id;
      product.setGeneration(1);
      return product;
    }

    static String formatCode(long id, long generation) {
      return id + "-" + generation;
    }

    void setGeneration(long generation) {
      price = generation;
      code = formatCode(id, generation);
      tags.clear();
      tags.add(generation);
    }
  }

  @Entity(name = "Review")
  @Cache(usage = CacheConcurrencyStrategy.NONSTRICT_READ_WRITE, region = "reviews")
  static class Review {
    @Id long id;
    @Version int version;
    int stars;

    @ManyToOne(fetch = FetchType.LAZY)
    Product product;
  }

  @Entity(name = "Site")
  @Cache(usage = CacheConcurrencyStrategy.READ_ONLY)
  static class Site {
    @Id
    @Enumerated(EnumType.STRING)
    Area area;

    String name;
  }

  @Embeddable
  record Location(@Enumerated(EnumType.STRING) Area area, int shelf) implements Serializable {}

  @Entity(name = "Stock")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  @NaturalIdCache
  static class Stock {
    @EmbeddedId Location location;

    @NaturalId
    @Enumerated(EnumType.STRING)
    Area origin;

    int units;
  }

  /** Not cached. */
  @Entity(name = "Visit")
  static class Visit {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    long id;

    long product;
  }
}
