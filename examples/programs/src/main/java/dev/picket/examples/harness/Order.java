package dev.picket.examples.harness;

import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;

/** A small, deeply mutable object: five lines, a date and a map of two entries. */
final class Order implements Serializable {
  static final String KEY = "order-1";

  private static final long serialVersionUID = 1;

  static final class Line implements Serializable {
    private static final long serialVersionUID = 1;

    String sku;
    int quantity;
    long cents;

    Line(String sku, int quantity, long cents) {
      this.sku = sku;
      this.quantity = quantity;
      this.cents = cents;
    }
  }

  int version;
  String customer = "customer-42";
  Date placed = Date.from(Instant.now());
  List<Line> lines = new ArrayList<>();
  Map<String, String> tags = new HashMap<>(Map.of("channel", "web", "currency", "EUR"));

  Order(int version) {
    this.version = version;
    for (int i = 1; i <= 5; i++) {
      lines.add(new Line("sku-" + i, i, 250L * i));
    }
  }

  /** Creates a cache of orders with any provider: by value, and with a TTL of one hour. */
  static Cache<String, Order> createCache(CacheManager manager) {
    return manager.createCache(
        "orders",
        new MutableConfiguration<String, Order>()
            .setStoreByValue(true)
            .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Duration.ONE_HOUR)));
  }
}
