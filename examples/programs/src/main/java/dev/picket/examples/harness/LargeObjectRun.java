package dev.picket.examples.harness;

import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpServer;
import dev.picket.examples.largeobject.Catalogue;
import dev.picket.examples.largeobject.PriceService;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/**
 * The price service in four modes on one server. The same clients alternate between the modes in
 * short samples, so that JIT state and machine load affect all modes equally.
 */
record LargeObjectRun(
    Scale scale, int objectBytes, List<List<Sample>> rounds, long wrongResponseCount)
    implements Report {
  private static final int PRODUCT_COUNT = 3_500;

  record Scale(int clients, Duration sampleTime, int warmUpRounds, int rounds) {
    static final Scale FULL = new Scale(1_000, Duration.ofMillis(200), 3, 12);
  }

  enum Mode {
    NO_CACHE("no cache"),
    LOCAL("local"),
    SHARED("shared"),
    NO_LEASES("shared, leases = off");

    final String label;

    Mode(String label) {
      this.label = label;
    }
  }

  record Sample(Mode mode, long requests, long nanos) {}

  static LargeObjectRun run(Properties settings, Scale scale) throws IOException {
    Path file = Files.createTempFile("catalogue", ".csv");
    HttpServer server = PriceService.listen(scale.clients);
    List<PriceClient> clients = new ArrayList<>();
    try (var instances = new ManagerGroup()) {
      Files.write(
          file, IntStream.range(0, PRODUCT_COUNT).mapToObj(LargeObjectRun::formatCsvLine).toList());
      for (Mode mode : Mode.values()) {
        server.createContext("/" + mode, createService(mode, file, instances, settings));
      }
      while (clients.size() < scale.clients) {
        clients.add(new PriceClient(server.getAddress()));
      }
      var errorCount = new LongAdder();
      List<List<Sample>> rounds = new ArrayList<>();
      for (int round = -scale.warmUpRounds; round < scale.rounds; round++) {
        List<Sample> samples =
            getModeOrder(round).stream()
                .map(mode -> measureSample(mode, clients, scale.sampleTime, errorCount))
                .toList();
        if (round >= 0) {
          rounds.add(samples);
        }
      }
      return new LargeObjectRun(
          scale, getSerializedSize(Catalogue.read(file)), rounds, errorCount.sum());
    } finally {
      for (PriceClient client : clients) {
        client.close();
      }
      server.stop(0);
      Files.delete(file);
    }
  }

  private static PriceService createService(
      Mode mode, Path file, ManagerGroup instances, Properties settings) {
    return switch (mode) {
      case NO_CACHE -> PriceService.uncached(file);
      case LOCAL -> PriceService.cached(file, instances.openManager(new Properties()));
      case SHARED -> PriceService.cached(file, instances.openManager(settings));
      case NO_LEASES ->
          PriceService.cached(
              file,
              instances.openManager(ManagerGroup.withSetting(settings, "picket.leases", "off")));
    };
  }

  /** LOCAL and SHARED get most of the samples, and their order is swapped in each round. */
  private static List<Mode> getModeOrder(int round) {
    Mode a = round % 2 == 0 ? Mode.LOCAL : Mode.SHARED;
    Mode b = round % 2 == 0 ? Mode.SHARED : Mode.LOCAL;
    var modes =
        List.of(Mode.NO_CACHE, Mode.NO_LEASES, a, b, b, a, b, a, a, b, b, a, a, b, a, b, b, a);
    // NO_CACHE runs in every third round only, since one response to each client takes seconds.
    return round % 3 == 0 ? modes : modes.subList(1, modes.size());
  }

  /** Each client sends requests for {@code time}. The sample ends with the last response. */
  private static Sample measureSample(
      Mode mode, List<PriceClient> clients, Duration time, LongAdder errorCount) {
    long start = System.nanoTime();
    List<Integer> counts =
        Threads.runConcurrently(
            clients.size(),
            client -> {
              int requests = 0;
              do {
                int product = ThreadLocalRandom.current().nextInt(PRODUCT_COUNT);
                String price = clients.get(client).get("/" + mode + "?sku-" + product);
                if (Integer.parseInt(price) != getPriceCents(product)) {
                  errorCount.increment();
                }
                requests++;
              } while (System.nanoTime() - start < time.toNanos());
              return requests;
            });
    long nanos = System.nanoTime() - start;
    return new Sample(mode, counts.stream().mapToLong(Integer::longValue).sum(), nanos);
  }

  private static String formatCsvLine(int product) {
    return "sku-%1$d,Hex bolt M8 in stainless steel no. %1$d,%2$d"
        .formatted(product, getPriceCents(product));
  }

  private static int getPriceCents(int product) {
    return 100 + 7 * product;
  }

  private static int getSerializedSize(Catalogue catalogue) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(catalogue);
    }
    return bytes.size();
  }

  double getRequestsPerSecond(Mode mode) {
    return computeRate(rounds.stream().flatMap(List::stream).toList(), mode);
  }

  private static double computeRate(List<Sample> samples, Mode mode) {
    List<Sample> modeSamples = samples.stream().filter(sample -> sample.mode == mode).toList();
    return 1e9
        * modeSamples.stream().mapToDouble(Sample::requests).sum()
        / modeSamples.stream().mapToDouble(Sample::nanos).sum();
  }

  /** Returns the standard error of the ratio SHARED / LOCAL over the rounds. */
  private double computeStandardError() {
    double[] ratios =
        rounds.stream()
            .mapToDouble(round -> computeRate(round, Mode.SHARED) / computeRate(round, Mode.LOCAL))
            .toArray();
    double mean = Arrays.stream(ratios).average().orElseThrow();
    double squares = Arrays.stream(ratios).map(ratio -> (ratio - mean) * (ratio - mean)).sum();
    return Math.sqrt(squares / (ratios.length - 1) / ratios.length);
  }

  @Override
  public String formatText() {
    return """
    Large object: %,d HTTP clients, and answers from an object of %d kB.

    mode                  requests/s
    %s
    shared / local: %.1f%% +/- %.1f (two standard errors, over %d rounds)
    wrong answers: %,d
    """
        .formatted(
            scale.clients,
            objectBytes / 1000,
            Arrays.stream(Mode.values())
                .map(mode -> "%-20s  %,10.0f\n".formatted(mode.label, getRequestsPerSecond(mode)))
                .collect(joining()),
            100 * getRequestsPerSecond(Mode.SHARED) / getRequestsPerSecond(Mode.LOCAL),
            200 * computeStandardError(),
            rounds.size(),
            wrongResponseCount);
  }

  @Override
  public boolean isCorrect() {
    return wrongResponseCount == 0;
  }
}
