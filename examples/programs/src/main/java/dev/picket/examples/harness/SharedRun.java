package dev.picket.examples.harness;

import dev.picket.testkit.ChildJvm;
import java.time.Duration;
import java.util.Properties;
import javax.cache.Cache;

/**
 * Two JVMs: one writes an order, and the other, which has cached the previous version, reads it.
 */
record SharedRun(
    long writerPid,
    long readerPid,
    int iterationCount,
    int staleCount,
    int missCount,
    HitTime hitTime)
    implements Report {

  static SharedRun run(Properties settings, int iterationCount, Duration measurementTime) {
    var jvm = ChildJvm.of(ChildProcess.class).properties(settings);
    try (ChildJvm writer = jvm.start();
        ChildJvm reader = jvm.start()) {
      int staleCount = 0;
      int missCount = 0;
      for (int version = 1; version <= iterationCount; version++) {
        writer.ask("put " + version);
        String read = reader.ask("get");
        if (read.equals("miss")) {
          missCount++;
        } else if (Integer.parseInt(read) != version) {
          staleCount++;
        }
      }
      reader.send("time " + measurementTime);
      var hitTime =
          new HitTime(Double.parseDouble(reader.receive()), Double.parseDouble(reader.receive()));
      return new SharedRun(
          writer.pid(), reader.pid(), iterationCount, staleCount, missCount, hitTime);
    }
  }

  @Override
  public String formatText() {
    return """
    Shared mode: two JVMs. In each round A writes an order, and then B reads it.
      writes on A (pid %d): %,d
      reads on B (pid %d): %,d
      stale reads: %,d
      misses: %,d

    %s\
    """
        .formatted(
            writerPid,
            iterationCount,
            readerPid,
            iterationCount,
            staleCount,
            missCount,
            hitTime.formatText());
  }

  @Override
  public boolean isCorrect() {
    return staleCount == 0 && missCount == 0;
  }

  /**
   * One of the JVMs. It reads its settings from system properties, and commands from standard
   * input.
   */
  static final class ChildProcess {
    private ChildProcess() {}

    public static void main(String[] args) {
      try (var instances = new ManagerGroup()) {
        Cache<String, Order> orders = Order.createCache(instances.openManager(new Properties()));
        for (String line; (line = IO.readln()) != null; ) {
          IO.println(executeCommand(orders, line.split(" ", 2)));
        }
      }
    }

    private static String executeCommand(Cache<String, Order> orders, String[] tokens) {
      return switch (tokens[0]) {
        case "put" -> {
          orders.put(Order.KEY, new Order(Integer.parseInt(tokens[1])));
          yield "done";
        }
        case "get" ->
            orders.get(Order.KEY) instanceof Order order ? String.valueOf(order.version) : "miss";
        case "time" -> {
          HitTime time = HitTime.measure(orders, Duration.parse(tokens[1]));
          yield time.picket() + "\n" + time.caffeine();
        }
        default -> throw new IllegalArgumentException("Unknown command: " + tokens[0]);
      };
    }
  }
}
