package dev.picket.bench.report;

import static dev.picket.bench.client.Provider.CAFFEINE;
import static dev.picket.bench.client.Provider.EHCACHE;
import static dev.picket.bench.client.Provider.HAZELCAST;
import static dev.picket.bench.client.Provider.LOCAL_PEERS;
import static dev.picket.bench.client.Provider.MEMORY_BASELINE;
import static dev.picket.bench.client.Provider.NETWORK_BASELINE;
import static dev.picket.bench.client.Provider.PICKET;
import static dev.picket.bench.client.Provider.PICKET_SHARED;
import static dev.picket.bench.client.Provider.REDISSON;
import static dev.picket.bench.client.Provider.SHARED_PEERS;

import dev.picket.bench.catalog.CaseCatalog;
import dev.picket.bench.client.Provider;
import dev.picket.bench.result.Measurement;
import dev.picket.bench.result.Metric;
import dev.picket.bench.result.Results;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The performance targets, evaluated against the results of one run. */
public final class PerformanceTargets {
  private static final String CLOCK_CASE_ID = "local/clock";

  /** From best to worst. A target has the worst verdict of its checks. */
  public enum Verdict {
    MET("met"),
    NARROWLY_MET("met, within the error"),
    UNKNOWN("not measured"),
    NARROWLY_MISSED("**missed**, within the error"),
    MISSED("**missed**");

    final String label;

    Verdict(String label) {
      this.label = label;
    }

    static Verdict ofMinimum(Measurement measured, double minimum) {
      return ofMargin(measured.value() - minimum, measured.error());
    }

    static Verdict ofMaximum(Measurement measured, double maximum) {
      return ofMargin(maximum - measured.value(), measured.error());
    }

    private static Verdict ofMargin(double margin, double error) {
      boolean isWithinError = Math.abs(margin) < error;
      if (margin >= 0) {
        return isWithinError ? NARROWLY_MET : MET;
      }
      return isWithinError ? NARROWLY_MISSED : MISSED;
    }
  }

  public record Outcome(String measured, Verdict verdict) {
    static final Outcome UNKNOWN = new Outcome("", Verdict.UNKNOWN);
  }

  /** The peer's or baseline's time that Picket's time in a case is compared with. */
  record Reference(String label, BiFunction<Results, String, Optional<Measurement>> time) {
    static Reference fastestOf(String label, List<Provider> providers) {
      return new Reference(label, (results, id) -> results.getFastestTime(id, providers));
    }

    static Reference of(Provider provider) {
      return fastestOf(provider.label, List.of(provider));
    }
  }

  public sealed interface Check {
    String id();

    String title();

    String requirement();

    Outcome evaluate(Results results);
  }

  /** Checks that Picket's throughput is at least {@code factor} times that of {@code reference}. */
  record SpeedCheck(String id, Reference reference, double factor) implements Check {
    @Override
    public String title() {
      return CaseCatalog.getById(id).spec().title();
    }

    @Override
    public String requirement() {
      return Formats.formatNumber(factor) + "× " + reference.label;
    }

    @Override
    public Outcome evaluate(Results results) {
      return results
          .getTime(
              id,
              switch (CaseCatalog.getById(id).group().section) {
                case LOCAL -> PICKET;
                case REDIS -> Provider.PICKET_REDIS;
                default -> PICKET_SHARED;
              })
          .flatMap(picketTime ->
              reference
                  .time
                  .apply(results, id)
                  .map(referenceTime -> referenceTime.dividedBy(picketTime)))
          .map(ratio ->
              new Outcome(
                  Formats.formatNumber(ratio.value()) + "×" + Formats.formatError(ratio),
                  Verdict.ofMinimum(ratio, factor)))
          .orElse(Outcome.UNKNOWN);
    }
  }

  /** Checks that {@code metric}, in bytes, is less than {@code limit}. */
  record SizeCheck(String id, String title, Provider provider, Metric metric, int limit)
      implements Check {
    @Override
    public String requirement() {
      return "under " + Formats.formatBytes(limit);
    }

    @Override
    public Outcome evaluate(Results results) {
      return results
          .get(id, provider, metric)
          .map(size ->
              new Outcome(
                  Formats.formatBytes(size.value()),
                  size.value() < limit ? Verdict.MET : Verdict.MISSED))
          .orElse(Outcome.UNKNOWN);
    }
  }

  public record Target(String mode, String cases, String goal, List<Check> checks) {
    Verdict computeVerdict(Results results) {
      return checks.stream()
          .map(check -> check.evaluate(results).verdict)
          .max(Verdict::compareTo)
          .orElseThrow();
    }
  }

  private static final Reference FASTEST_LOCAL = Reference.fastestOf("fastest peer", LOCAL_PEERS);
  private static final Reference CAFFEINE_OR_EHCACHE =
      Reference.fastestOf("faster of Caffeine JCache and Ehcache", List.of(CAFFEINE, EHCACHE));
  private static final Reference FASTER_SHARED = Reference.fastestOf("faster peer", SHARED_PEERS);
  private static final Reference CAFFEINE_AND_CLOCK =
      new Reference(
          "raw Caffeine + clock",
          (results, id) ->
              results
                  .getTime(id, MEMORY_BASELINE)
                  .flatMap(raw -> results.getTime(CLOCK_CASE_ID, MEMORY_BASELINE).map(raw::plus)));

  public static final List<Target> ALL =
      List.of(
          new Target(
              "local",
              "hit, `put` and a 99:1 mix on mutable objects, small and 250 kB",
              "10 times the fastest peer",
              createSpeedChecks(
                  FASTEST_LOCAL,
                  10,
                  "local/",
                  "hit/small",
                  "put/small",
                  "mix/small",
                  "hit/large",
                  "put/large",
                  "mix/large")),
          new Target(
              "local",
              "hit on a string",
              "no slower than Caffeine JCache and Ehcache with no expiry, or on 2 threads; with expiry, within 25% of raw Caffeine plus one clock reading; no allocation",
              concat(
                  createSpeedChecks(
                      CAFFEINE_OR_EHCACHE,
                      1,
                      "local/hit/string/",
                      "no-expiry",
                      "no-expiry/2-threads",
                      "2-threads"),
                  createSpeedChecks(CAFFEINE_AND_CLOCK, 1 / 1.25, "local/", "hit/string"),
                  // The smallest object is 16 bytes, so less than 1 byte per call is JMH's
                  // overhead.
                  List.of(
                      new SizeCheck(
                          "local/hit/string",
                          "allocation, hit, string",
                          PICKET,
                          Metric.ALLOCATED,
                          1),
                      new SizeCheck(
                          "local/hit/string/no-expiry",
                          "allocation, hit, string, no expiry",
                          PICKET,
                          Metric.ALLOCATED,
                          1)))),
          new Target(
              "local",
              "hit under access expiry",
              "twice the fastest peer",
              createSpeedChecks(FASTEST_LOCAL, 2, "local/", "hit/string/access-expiry")),
          new Target(
              "local",
              "`put`, `invoke`, `getAll`, `putAll` on strings",
              "no slower than Caffeine JCache and Ehcache",
              createSpeedChecks(
                  CAFFEINE_OR_EHCACHE,
                  1,
                  "local/",
                  "put/string",
                  "invoke/string",
                  "get-all/string",
                  "put-all/string")),
          new Target(
              "shared",
              "hit on a mutable object, with expiry",
              "95% of Picket's local rate; 10 times Hazelcast's near cache; 100 times Redisson on the small object",
              concat(
                  createSpeedChecks(Reference.of(PICKET), 0.95, "shared/hit/", "small", "large"),
                  createSpeedChecks(Reference.of(HAZELCAST), 10, "shared/hit/", "small", "large"),
                  createSpeedChecks(Reference.of(REDISSON), 100, "shared/hit/", "small"))),
          new Target(
              "shared",
              "hit on a string; `getAll` of 100 hits",
              "twice Hazelcast's near cache",
              createSpeedChecks(
                  Reference.of(HAZELCAST), 2, "shared/", "hit/string", "get-all/string")),
          new Target(
              "shared",
              "99:1 mix on objects, 32 threads",
              "4 times the faster shared peer",
              createSpeedChecks(
                  FASTER_SHARED, 4, "shared/mix/", "small/32-threads", "large/32-threads")),
          new Target(
              "shared",
              "`put`, 32 threads",
              "no slower than Hazelcast",
              createSpeedChecks(Reference.of(HAZELCAST), 1, "shared/", "put/small/32-threads")),
          new Target(
              "shared",
              "`put`, cold `get`, `invoke`, and `putAll` and cold `getAll` of 100",
              "80% of the baseline",
              createSpeedChecks(
                  Reference.of(NETWORK_BASELINE),
                  0.8,
                  "shared/",
                  "put/small",
                  "cold-get/small",
                  "invoke/small",
                  "put-all/small",
                  "cold-get-all/small")),
          new Target(
              "both",
              "memory per entry, beyond its key and value",
              "under 200 bytes local, 350 shared",
              List.of(
                  new SizeCheck(
                      "memory/entry/string", "string entry, local", PICKET, Metric.HEAP, 200),
                  new SizeCheck(
                      "memory/entry/string",
                      "string entry, shared",
                      PICKET_SHARED,
                      Metric.HEAP,
                      350))));

  /** The targets of Redis alone. That of its service is in {@link ServiceTables}. */
  public static final List<Target> REDIS =
      List.of(
          new Target(
              "Redis alone",
              "`put`, `remove`, cold `get`, `invoke`, and `putAll` and cold `getAll` of 100",
              "no slower than Redisson",
              createSpeedChecks(
                  Reference.of(REDISSON),
                  1,
                  "redis/",
                  "put/small",
                  "remove-present/small",
                  "cold-get/small",
                  "invoke/small",
                  "put-all/small",
                  "cold-get-all/small")),
          new Target(
              "Redis alone",
              "`put` and cold `get`, 32 threads",
              "twice Redisson",
              createSpeedChecks(
                  Reference.of(REDISSON),
                  2,
                  "redis/",
                  "put/small/32-threads",
                  "cold-get/small/32-threads")),
          new Target(
              "Redis alone",
              "hit",
              "95% of Picket's local rate, as with Scylla",
              createSpeedChecks(Reference.of(PICKET), 0.95, "redis/", "hit/small")));

  private PerformanceTargets() {}

  public static boolean requiresCase(String id) {
    return id.equals(CLOCK_CASE_ID)
        || Stream.concat(ALL.stream(), REDIS.stream())
            .flatMap(target -> target.checks.stream())
            .anyMatch(check -> check.id().equals(id));
  }

  /** Renders one row for each target whose checks were all measured. */
  static String renderVerdicts(Results results) {
    List<List<String>> rows = new ArrayList<>();
    for (Target target : ALL) {
      if (target.checks.stream()
          .allMatch(check -> check.evaluate(results).verdict != Verdict.UNKNOWN)) {
        rows.add(
            List.of(target.mode, target.cases, target.goal, target.computeVerdict(results).label));
      }
    }
    return Formats.formatTable(List.of("mode", "case", "target", "verdict"), rows);
  }

  /** Renders one row for each measured check of {@code targets}. */
  static String renderChecks(Results results, List<Target> targets) {
    List<List<String>> rows = new ArrayList<>();
    for (Target target : targets) {
      for (Check check : target.checks) {
        Outcome outcome = check.evaluate(results);
        if (outcome.verdict != Verdict.UNKNOWN) {
          rows.add(
              List.of(
                  target.mode,
                  check.title(),
                  check.requirement(),
                  outcome.measured,
                  outcome.verdict.label));
        }
      }
    }
    return Formats.formatTable(
        List.of("mode", "case", "Picket needs", "measured", "verdict"), rows);
  }

  private static List<Check> createSpeedChecks(
      Reference reference, double factor, String prefix, String... ids) {
    return Stream.of(ids).<Check>map(id -> new SpeedCheck(prefix + id, reference, factor)).toList();
  }

  @SafeVarargs
  private static List<Check> concat(List<Check>... lists) {
    List<Check> all = new ArrayList<>();
    for (List<Check> list : lists) {
      all.addAll(list);
    }
    return all;
  }
}
