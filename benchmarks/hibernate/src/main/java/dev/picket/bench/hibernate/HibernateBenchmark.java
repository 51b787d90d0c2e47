package dev.picket.bench.hibernate;

import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.Servers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Measures each provider in its own JVM, and prints Markdown tables. */
public final class HibernateBenchmark {
  private static final Duration RESPONSE_TIMEOUT = Duration.ofMinutes(10);

  private HibernateBenchmark() {}

  /** The arguments name the providers to compare with Picket. The default is all. */
  public static void main(String[] args) {
    Set<Provider> providers = EnumSet.of(Provider.PICKET);
    providers.addAll(
        args.length == 0
            ? List.of(Provider.values())
            : Stream.of(args)
                .map(name -> Provider.valueOf(name.toUpperCase(Locale.ROOT)))
                .toList());
    IO.println("| cache | `find`, µs | × Picket | query, µs | × Picket |");
    IO.println("|---|--:|--:|--:|--:|");
    Map<Workload, Double> picketMicros = new EnumMap<>(Workload.class);
    var profiles = new ArrayList<String>();
    for (Provider provider : providers) {
      try (ChildJvm jvm = startWorker(provider)) {
        var row = new StringBuilder("| " + provider.title + " |");
        for (Workload workload : Workload.values()) {
          double micros = Double.parseDouble(sendRequest(jvm, "time " + workload));
          double referenceMicros = picketMicros.computeIfAbsent(workload, _ -> micros);
          row.append(" %.2f | %.1f |".formatted(micros, micros / referenceMicros));
        }
        IO.println(row);
        if (provider == Provider.PICKET) {
          for (Workload workload : Workload.values()) {
            String name = workload.name().toLowerCase(Locale.ROOT);
            profiles.add("| %s | %s |".formatted(name, sendRequest(jvm, "profile " + workload)));
          }
        }
      }
    }
    IO.println();
    IO.println(
        "| profile of Picket, shared | samples | in Picket | largest packages of Hibernate |");
    IO.println("|---|--:|--:|---|");
    profiles.forEach(IO::println);
  }

  private static ChildJvm startWorker(Provider provider) {
    var jvm =
        ChildJvm.of(BenchmarkWorker.class)
            .jvmOptions("-Xms1g", "-Xmx1g", "-XX:+UseSerialGC")
            // So that samples name the inlined method that they are in.
            .jvmOptions("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints")
            .arguments(provider.name());
    if (provider.needsServers()) {
      Servers servers = Servers.shared();
      jvm.environment("PICKET_TEST_REDIS_URL", servers.redisUrl())
          .environment("PICKET_TEST_CQL", servers.contactPoints())
          .environment("PICKET_TEST_DATACENTER", servers.datacenter());
    }
    return jvm.start();
  }

  /** Sends {@code request} and returns the response, skipping the provider's log output. */
  private static String sendRequest(ChildJvm jvm, String request) {
    String line = jvm.ask(request, RESPONSE_TIMEOUT);
    while (!line.startsWith("= ")) {
      line = jvm.receive(RESPONSE_TIMEOUT);
    }
    return line.substring(2);
  }
}
