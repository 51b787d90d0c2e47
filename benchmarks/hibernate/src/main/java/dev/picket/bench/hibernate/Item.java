package dev.picket.bench.hibernate;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.time.Instant;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** An entity of typical size. */
@Entity
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
public class Item {
  @Id long id;
  @Version int version;
  long shelf;
  String name = "";
  String description = "";
  BigDecimal price = BigDecimal.ZERO;
  Instant listed = Instant.EPOCH;

  /** For Hibernate. */
  protected Item() {}

  Item(long id, long shelf) {
    this.id = id;
    this.shelf = shelf;
    name = "Item " + id;
    description = "A fine thing, to be found on shelf " + shelf;
    price = BigDecimal.valueOf(id, 2);
    listed = Instant.ofEpochSecond(1_700_000_000 + id);
  }
}
