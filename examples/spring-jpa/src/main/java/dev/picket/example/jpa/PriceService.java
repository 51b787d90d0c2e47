package dev.picket.example.jpa;

import java.util.concurrent.atomic.LongAdder;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class PriceService {
  private final ProductRepository products;
  private final LongAdder computationCount = new LongAdder();

  PriceService(ProductRepository products) {
    this.products = products;
  }

  @Cacheable("prices")
  public long getPrice(long id) {
    computationCount.increment();
    return products.findById(id).orElseThrow().getPrice();
  }

  /** Hibernate invalidates its own entries. The annotation does that for {@link #getPrice}. */
  @Transactional
  @CacheEvict(cacheNames = "prices", key = "#id")
  public void setPrice(long id, long price) {
    products.save(new Product(id, price));
  }

  public long getComputationCount() {
    return computationCount.sum();
  }
}
