package dev.picket.quarkus.hibernate.deployment;

import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Immutable;

@Entity
@Cacheable
@Immutable
public class Country {
  @Id String code = "NZ";
  String name = "New Zealand";
}
