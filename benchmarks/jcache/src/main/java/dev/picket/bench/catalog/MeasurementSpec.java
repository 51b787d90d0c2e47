package dev.picket.bench.catalog;

import static java.util.stream.Collectors.joining;

import dev.picket.bench.workload.CacheSpec;
import dev.picket.bench.workload.KeyKind;
import dev.picket.bench.workload.ValueKind;
import java.util.ArrayList;
import java.util.List;

/** One kind of measurement, with its parameters. */
public sealed interface MeasurementSpec {
  /** The identifier that a command-line filter is matched against. */
  String id();

  String title();

  /** A JMH benchmark. */
  record Timed(Operation operation, CacheSpec cacheSpec, int threadCount)
      implements MeasurementSpec {
    static Timed of(Operation operation, ValueKind value) {
      return new Timed(operation, CacheSpec.of(value).with(operation.requiredFeature), 1);
    }

    Timed withThreads(int count) {
      return new Timed(operation, cacheSpec, count);
    }

    Timed with(KeyKind key) {
      return new Timed(operation, cacheSpec.with(key), threadCount);
    }

    Timed with(CacheSpec.Expiry expiry) {
      return new Timed(operation, cacheSpec.with(expiry), threadCount);
    }

    Timed withStatistics() {
      return new Timed(operation, cacheSpec.with(CacheSpec.Feature.STATISTICS), threadCount);
    }

    Timed withEntries(int count) {
      return new Timed(operation, cacheSpec.withEntries(count), threadCount);
    }

    @Override
    public String id() {
      return operation == Operation.CLOCK
          ? operation.id()
          : operation.id() + "/" + cacheSpec.value().id + formatDifferences("/").replace(' ', '-');
    }

    @Override
    public String title() {
      return operation == Operation.CLOCK
          ? operation.label
          : operation.label + ", " + cacheSpec.value().label + formatDifferences(", ");
    }

    private String formatDifferences(String separator) {
      List<String> differences = new ArrayList<>(cacheSpec.describeDifferences());
      if (threadCount > 1) {
        differences.add(threadCount + " threads");
      }
      return differences.stream().map(difference -> separator + difference).collect(joining());
    }
  }

  /** A call of one of Picket's extensions, beside a baseline. */
  record Feature(FeatureCase feature) implements MeasurementSpec {
    @Override
    public String id() {
      return feature.id;
    }

    @Override
    public String title() {
      return feature.title;
    }
  }

  /** Heap bytes per entry, excluding its key and value. */
  record Footprint(ValueKind value) implements MeasurementSpec {
    @Override
    public String id() {
      return "entry/" + value.id;
    }

    @Override
    public String title() {
      return value.label;
    }
  }

  /** Counts stale reads on one client after writes on another. */
  record Staleness() implements MeasurementSpec {
    @Override
    public String id() {
      return "stale";
    }

    @Override
    public String title() {
      return "stale reads";
    }
  }

  /**
   * Time to the first calls in a new JVM. {@code RESTART} runs after {@code FIRST}, in the same
   * namespace.
   */
  enum Startup implements MeasurementSpec {
    FIRST("start/first", "first start"),
    RESTART("start/again", "restart in the same namespace");

    private final String id;
    private final String title;

    Startup(String id, String title) {
      this.id = id;
      this.title = title;
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public String title() {
      return title;
    }
  }

  /** One part of the service section, with {@code instanceCount} instances. */
  record Service(ServicePart part, int instanceCount) implements MeasurementSpec {
    @Override
    public String id() {
      return part.id + "/" + instanceCount;
    }

    @Override
    public String title() {
      return part.label;
    }
  }

  /** Write latency and Redis load with {@code count} instances in one namespace. */
  record Instances(int count) implements MeasurementSpec {
    @Override
    public String id() {
      return "instances/" + count;
    }

    @Override
    public String title() {
      return Integer.toString(count);
    }
  }
}
