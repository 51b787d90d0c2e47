package dev.picket.examples.shop;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.HashSet;
import java.util.Set;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** A cached entity with a cached collection. */
@Entity
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
public class Product {
  @Id long id;
  String name = "";
  int cents;

  @ElementCollection
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  Set<String> labels = new HashSet<>();

  /** For Hibernate. */
  protected Product() {}

  Product(long id, String name, int cents) {
    this.id = id;
    this.name = name;
    this.cents = cents;
  }
}
