package dev.picket.example.payara.transactions;

import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@Cacheable
public class Product {
  @Id long id;
  long price;
}
