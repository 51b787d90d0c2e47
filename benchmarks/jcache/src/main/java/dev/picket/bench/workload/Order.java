package dev.picket.bench.workload;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A mutable value, as an application would write it. */
@SuppressWarnings("JavaUtilDate") // Entities commonly have Date fields, which a cache must copy.
public final class Order implements Serializable {
  private static final long serialVersionUID = 1;

  public long id;
  String customer = "";
  Date placed = new Date(0);
  List<Line> lines = new ArrayList<>();
  Map<String, String> attributes = new HashMap<>();

  static final class Line implements Serializable {
    private static final long serialVersionUID = 1;

    String sku = "";
    String description = "";
    int quantity;
    long cents;
  }

  static Order of(int id, int lineCount) {
    var order = new Order();
    order.id = id;
    order.customer = "customer-" + id;
    order.placed = new Date(1_700_000_000_000L + id);
    order.attributes.put("channel", "web-" + id % 7);
    order.attributes.put("coupon", "spring-" + id % 11);
    for (int i = 0; i < lineCount; i++) {
      var line = new Line();
      line.sku = "sku-" + (100_000 + i);
      line.description = "a plain item, " + (100_000 + i);
      line.quantity = 1 + i % 3;
      line.cents = 199L * (i + 1);
      order.lines.add(line);
    }
    return order;
  }
}
