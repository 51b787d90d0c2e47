package dev.picket.example.spring;

import dev.picket.testkit.ExampleApp;
import dev.picket.testkit.Servers;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** A measurement, which runs only when {@code -Dtest} names it. */
class HitTiming {
  @Test
  void printHitTimes() {
    var localSettings = new Properties();
    var withoutPicket =
        BootJar.createCommand(
            "-Dspring.cache.type=simple",
            "-Dspring.autoconfigure.exclude=dev.picket.spring.PicketAutoConfiguration");
    printHitTime("Spring's default (ConcurrentHashMap)", withoutPicket, localSettings);
    printHitTime("Picket, local", BootJar.createCommand(), localSettings);
    printHitTime("Picket, shared", BootJar.createCommand(), Servers.shared().settings());
  }

  private static void printHitTime(String cache, ExampleApp.Command command, Properties settings) {
    try (var app = ExampleApp.start(command, settings)) {
      System.out.printf("%-40s %6.0f ns per hit%n", cache, app.measureNanosPerHit());
    }
  }
}
