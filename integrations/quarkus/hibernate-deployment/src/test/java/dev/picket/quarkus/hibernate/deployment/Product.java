package dev.picket.quarkus.hibernate.deployment;

import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@Cacheable
public class Product {
  @Id long id;
  long price;

  Product() {}

  Product(long id, long price) {
    this.id = id;
    this.price = price;
  }

  public long getPrice() {
    return price;
  }

  public void setPrice(long price) {
    this.price = price;
  }
}
