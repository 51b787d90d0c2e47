package dev.picket.example.payara;

import dev.picket.testkit.ExampleApp;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A measurement, which runs only when {@code -Dtest} names it. */
class HitTiming {
  @Test
  void printHitTimes(@TempDir Path withoutPicket) throws IOException {
    PayaraMicro.copyDirectory(
        PayaraMicro.TARGET.resolve("classes"), withoutPicket.resolve("WEB-INF/classes"));
    printHitTime(
        "Payara's default (Hazelcast, one member)",
        PayaraMicro.WITH_HAZELCAST.createCommand(withoutPicket),
        new Properties());
    printHitTime(
        "Picket, shared",
        PayaraMicro.WITHOUT_HAZELCAST.createCommand(PayaraMicro.WAR),
        Servers.shared().settings());
  }

  private static void printHitTime(String cache, ExampleApp.Command command, Properties settings) {
    try (var app = ExampleApp.start(command, settings)) {
      System.out.printf("%-40s %6.0f ns per hit%n", cache, app.measureNanosPerHit());
    }
  }
}
