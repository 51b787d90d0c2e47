package dev.picket.example.jpa;

import jakarta.persistence.QueryHint;
import java.util.List;
import org.hibernate.jpa.HibernateHints;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.QueryHints;

interface ProductRepository extends JpaRepository<Product, Long> {
  @QueryHints(@QueryHint(name = HibernateHints.HINT_CACHEABLE, value = "true"))
  List<Product> findByPriceGreaterThanEqualOrderById(long minPrice);
}
