package com.acme.shop;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;

/**
 * Runs the README's code, and then appends {@code args[0]} to a cached order, which is a mutable value.
 */
public final class Main {
  record OrderId(String shop, int number) {}

  static final class Order implements Serializable {
    private static final long serialVersionUID = 1;
    private final List<String> items = new ArrayList<>();
  }

  public static void main(String[] args) {
    runReadmeSample();
    try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
      Cache<OrderId, Order> orders = manager.createCache("orders", new MutableConfiguration<>());
      var id = new OrderId("acme", 17);
      orders.putIfAbsent(id, new Order());
      Order order = orders.get(id);
      order.items.add(args[0]);
      orders.put(id, order);

      order.items.add("changed after the put");
      orders.get(id).items.add("changed in a copy");
      System.out.println(orders.get(id).items + " in " + Main.class.getModule().getName());
    }
  }

  private static void runReadmeSample() {
    // README
  }
}
