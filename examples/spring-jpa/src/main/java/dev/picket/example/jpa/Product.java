package dev.picket.example.jpa;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

@Entity
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = "products")
public class Product {
  @Id private long id;
  private long price;

  protected Product() {}

  Product(long id, long price) {
    this.id = id;
    this.price = price;
  }

  public long getId() {
    return id;
  }

  public long getPrice() {
    return price;
  }
}
