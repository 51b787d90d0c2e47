package dev.picket.bench.catalog;

import dev.picket.bench.client.Provider;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The command-line options of the service section, and the cases that they define.
 *
 * @param values the value of each option that was given, by its name
 */
public record ServiceOptions(Map<String, String> values) {
  private static final String INSTANCES = "--instances";
  private static final String WARMUP = "--warmup";
  private static final String DURATION = "--duration";
  private static final String LATENCY = "--latency";
  private static final String SOAK = "--soak";
  private static final String TRACE = "--trace";
  private static final String PROPERTY_PREFIX = "bench.service";
  private static final String DECIMAL = "\\d{1,6}(\\.\\d{1,3})?";

  public static final Set<String> NAMES = Set.of(INSTANCES, WARMUP, DURATION, LATENCY, SOAK, TRACE);
  public static final ServiceOptions DEFAULT = new ServiceOptions(Map.of());

  /** Reads the properties of {@link #toSystemProperties}. */
  public static ServiceOptions fromSystemProperties() {
    Map<String, String> values = new HashMap<>();
    for (String name : NAMES) {
      if (System.getProperty(PROPERTY_PREFIX + name) instanceof String value) {
        values.put(name, value);
      }
    }
    return new ServiceOptions(values);
  }

  public Properties toSystemProperties() {
    var properties = new Properties();
    values.forEach((name, value) -> properties.setProperty(PROPERTY_PREFIX + name, value));
    return properties;
  }

  /** Throws {@link IllegalArgumentException} if {@code value} is invalid for the option. */
  public ServiceOptions with(String name, String value) {
    String expected =
        switch (name) {
          case INSTANCES ->
              value.matches("[1-9]\\d{0,2}(,[1-9]\\d{0,2})*")
                  ? ""
                  : "comma-separated integers from 1 to 999";
          case TRACE -> Files.isRegularFile(Path.of(value)) ? "" : "an existing file";
          case WARMUP, LATENCY -> value.matches(DECIMAL) ? "" : "a non-negative number";
          default ->
              value.matches(DECIMAL) && Double.parseDouble(value) > 0 ? "" : "a positive number";
        };
    if (!expected.isEmpty()) {
      throw new IllegalArgumentException(name + " requires " + expected + ", but got " + value);
    }
    Map<String, String> copy = new HashMap<>(values);
    copy.put(name, value);
    return new ServiceOptions(copy);
  }

  /** Sets minimal values for the options that were not given. */
  public ServiceOptions withSmokeDefaults() {
    var copy = new HashMap<>(Map.of(INSTANCES, "2", WARMUP, "0.5", DURATION, "1", SOAK, "3"));
    copy.putAll(values);
    return new ServiceOptions(copy);
  }

  /** Applies the shorter warm-up of {@link Section#REDIS}, unless a warm-up was given. */
  public ServiceOptions withDefaultsOf(Section section) {
    return section == Section.REDIS && !values.containsKey(WARMUP) ? with(WARMUP, "20") : this;
  }

  /** Whether the cases run as the docs describe them. The tables state the soak and the trace. */
  public boolean isStandardMethod() {
    return Set.of(SOAK, TRACE).containsAll(values.keySet());
  }

  public Duration getWarmup(Duration defaultValue) {
    return parseDuration(WARMUP, Duration.ofSeconds(1)).orElse(defaultValue);
  }

  public Duration getSampleDuration(Duration defaultValue) {
    return parseDuration(DURATION, Duration.ofSeconds(1)).orElse(defaultValue);
  }

  public Duration getSoakDuration() {
    return parseDuration(SOAK, Duration.ofSeconds(1)).orElse(Duration.ofSeconds(30));
  }

  /** Returns the round-trip time that {@link ServicePart#LATENCY} adds. */
  public Duration getLatency() {
    return parseDuration(LATENCY, Duration.ofMillis(1)).orElse(Duration.ofMillis(1));
  }

  public Optional<Path> getTraceFile() {
    return Optional.ofNullable(values.get(TRACE)).map(Path::of);
  }

  public List<BenchmarkCase> createCases() {
    List<BenchmarkCase> cases = new ArrayList<>();
    for (ServicePart part : ServicePart.values()) {
      if (part == ServicePart.TRACE && getTraceFile().isEmpty()) {
        continue;
      }
      List<Provider> providers =
          Stream.of(
                  Provider.PICKET_SHARED,
                  Provider.PICKET_ROW_CACHE,
                  Provider.PICKET_REDIS,
                  Provider.HAZELCAST,
                  Provider.REDISSON,
                  Provider.NETWORK_BASELINE,
                  Provider.ROW_CACHE_BASELINE,
                  Provider.REDIS_BASELINE)
              .filter(provider ->
                  part.isReadThrough()
                      || provider == Provider.PICKET_SHARED
                      || provider == Provider.PICKET_REDIS)
              .toList();
      for (int count : getInstanceCounts(part)) {
        cases.add(
            new BenchmarkCase(
                CaseGroup.SERVICE, new MeasurementSpec.Service(part, count), providers));
      }
    }
    return cases;
  }

  private List<Integer> getInstanceCounts(ServicePart part) {
    if (!(values.get(INSTANCES) instanceof String text)) {
      return part.defaultInstanceCounts;
    }
    List<Integer> counts =
        Stream.of(text.split(",", -1)).map(Integer::valueOf).distinct().sorted().toList();
    return part.defaultInstanceCounts.size() > 1 ? counts : List.of(counts.getLast());
  }

  private Optional<Duration> parseDuration(String name, Duration unit) {
    return Optional.ofNullable(values.get(name))
        .map(text -> Duration.ofNanos(Math.round(Double.parseDouble(text) * unit.toNanos())));
  }
}
