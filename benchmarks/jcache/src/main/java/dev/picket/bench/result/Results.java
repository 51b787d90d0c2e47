package dev.picket.bench.result;

import static java.util.Comparator.comparingDouble;

import dev.picket.bench.client.Provider;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Measurements, and notes about their run. A measurement is stored as five tab-separated columns.
 */
public final class Results {
  private static final String NOTE_PREFIX = "# ";

  private record Key(String id, Provider provider, Metric metric) {}

  private final Map<Key, Measurement> measurements = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();

  public static String formatLine(
      String id, Provider provider, Metric metric, Measurement measurement) {
    return id
        + "\t"
        + provider
        + "\t"
        + metric
        + "\t"
        + measurement.value()
        + "\t"
        + measurement.error();
  }

  public void addLine(String line) {
    if (line.startsWith(NOTE_PREFIX)) {
      addNote(line.substring(NOTE_PREFIX.length()));
      return;
    }
    String[] columns = line.split("\t", -1);
    measurements.put(
        new Key(columns[0], Provider.valueOf(columns[1]), Metric.valueOf(columns[2])),
        new Measurement(Double.parseDouble(columns[3]), Double.parseDouble(columns[4])));
  }

  public void addNote(String note) {
    notes.add(note);
  }

  public List<String> getNotes() {
    return notes;
  }

  public List<String> toLines() {
    List<String> lines = new ArrayList<>();
    notes.forEach(note -> lines.add(NOTE_PREFIX + note));
    measurements.forEach(
        (key, measurement) -> lines.add(formatLine(key.id, key.provider, key.metric, measurement)));
    return lines;
  }

  public boolean contains(String id) {
    return measurements.keySet().stream().anyMatch(key -> key.id.equals(id));
  }

  public boolean contains(String id, Provider provider) {
    return measurements.keySet().stream()
        .anyMatch(key -> key.id.equals(id) && key.provider == provider);
  }

  public Optional<Measurement> get(String id, Provider provider, Metric metric) {
    return Optional.ofNullable(measurements.get(new Key(id, provider, metric)));
  }

  public Optional<Measurement> getTime(String id, Provider provider) {
    return get(id, provider, Metric.TIME);
  }

  /** Returns the minimum time of {@code providers}, or empty if any of them has no result. */
  public Optional<Measurement> getFastestTime(String id, List<Provider> providers) {
    List<Measurement> times =
        providers.stream().flatMap(each -> getTime(id, each).stream()).toList();
    return times.size() < providers.size()
        ? Optional.empty()
        : times.stream().min(comparingDouble(Measurement::value));
  }
}
