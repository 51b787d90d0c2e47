package dev.picket.bench.catalog;

import static dev.picket.bench.client.Provider.HAZELCAST;
import static dev.picket.bench.client.Provider.LOCAL;
import static dev.picket.bench.client.Provider.MEMORY_BASELINE;
import static dev.picket.bench.client.Provider.NETWORK_BASELINE;
import static dev.picket.bench.client.Provider.PICKET;
import static dev.picket.bench.client.Provider.PICKET_SHARED;
import static dev.picket.bench.client.Provider.SHARED;
import static dev.picket.bench.workload.ValueKind.LARGE;
import static dev.picket.bench.workload.ValueKind.RECORD;
import static dev.picket.bench.workload.ValueKind.SMALL;
import static dev.picket.bench.workload.ValueKind.STRING;

import dev.picket.bench.catalog.MeasurementSpec.Timed;
import dev.picket.bench.client.Provider;
import dev.picket.bench.workload.CacheSpec.Expiry;
import dev.picket.bench.workload.KeyKind;
import dev.picket.bench.workload.ValueKind;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;

/** The cases in execution order: those of the performance targets, and variants of them. */
public final class CaseCatalog {
  private static final Timed STRING_HIT = Timed.of(Operation.HIT, STRING);
  private static final Timed STRING_PUT = Timed.of(Operation.PUT, STRING);

  /** The cases that no option changes: those of every section but {@link Section#SERVICE}. */
  public static final List<BenchmarkCase> ALL = new CaseCatalog().buildCases();

  private final List<BenchmarkCase> cases = new ArrayList<>();

  private CaseCatalog() {}

  /** Returns {@link #ALL}, followed by the service cases for {@code options}. */
  public static List<BenchmarkCase> getAll(ServiceOptions options) {
    return Stream.concat(ALL.stream(), options.createCases().stream()).toList();
  }

  public static BenchmarkCase getById(String id) {
    return getById(id, ServiceOptions.DEFAULT);
  }

  public static BenchmarkCase getById(String id, ServiceOptions options) {
    return getAll(options).stream()
        .filter(benchmarkCase -> benchmarkCase.id().equals(id))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("There is no case " + id));
  }

  public static List<BenchmarkCase> getByGroup(CaseGroup group) {
    return ALL.stream().filter(benchmarkCase -> benchmarkCase.group() == group).toList();
  }

  private List<BenchmarkCase> buildCases() {
    addLocalCases();
    addSharedCases();
    addRedisCases();
    cases.addAll(FeatureCase.createCases());
    // Redisson keeps no entries in the client.
    List<Provider> inMemoryProviders = concat(LOCAL, PICKET_SHARED, HAZELCAST);
    addCases(
        CaseGroup.MEMORY,
        inMemoryProviders,
        new MeasurementSpec.Footprint(STRING),
        new MeasurementSpec.Footprint(SMALL));
    addGrowthCases();
    return List.copyOf(cases);
  }

  private void addLocalCases() {
    addCases(CaseGroup.LOCAL, List.of(MEMORY_BASELINE), Timed.of(Operation.CLOCK, STRING));
    addCases(
        CaseGroup.LOCAL, concat(LOCAL, MEMORY_BASELINE), STRING_HIT, STRING_HIT.withThreads(2));
    Timed eternal = STRING_HIT.with(Expiry.NO);
    addCases(
        CaseGroup.LOCAL, LOCAL, eternal, eternal.withThreads(2), STRING_HIT.with(Expiry.ACCESS));
    for (Operation op :
        List.of(
            Operation.PUT,
            Operation.INVOKE,
            Operation.GET_ALL,
            Operation.PUT_ALL,
            Operation.READ_THROUGH,
            Operation.PUT_WITH_LISTENER)) {
      addCases(CaseGroup.LOCAL, LOCAL, Timed.of(op, STRING));
    }
    for (ValueKind value : List.of(SMALL, LARGE)) {
      for (Operation op : List.of(Operation.HIT, Operation.PUT, Operation.MIX)) {
        addCases(CaseGroup.LOCAL, LOCAL, Timed.of(op, value));
      }
    }
    addCases(CaseGroup.LOCAL_MORE, LOCAL, STRING_PUT.withStatistics(), STRING_PUT.with(Expiry.NO));
    addCases(CaseGroup.LOCAL_MORE, LOCAL, Timed.of(Operation.MIX, SMALL).withThreads(32));
    addVariantCases(CaseGroup.LOCAL_MORE, LOCAL, PICKET);
  }

  private void addSharedCases() {
    addCases(CaseGroup.SHARED, SHARED, STRING_HIT, Timed.of(Operation.GET_ALL, STRING));
    addCases(
        CaseGroup.SHARED,
        concat(SHARED, PICKET),
        Timed.of(Operation.HIT, SMALL),
        Timed.of(Operation.HIT, LARGE));
    for (Operation op :
        List.of(
            Operation.PUT,
            Operation.COLD_GET,
            Operation.INVOKE,
            Operation.PUT_ALL,
            Operation.COLD_GET_ALL)) {
      addCases(CaseGroup.SHARED, concat(SHARED, NETWORK_BASELINE), Timed.of(op, SMALL));
    }
    addCases(
        CaseGroup.SHARED,
        concat(SHARED, NETWORK_BASELINE),
        Timed.of(Operation.PUT, SMALL).withThreads(32));
    addCases(
        CaseGroup.SHARED,
        SHARED,
        Timed.of(Operation.MIX, SMALL).withThreads(32),
        Timed.of(Operation.MIX, LARGE).withThreads(32));
    addCases(
        CaseGroup.SHARED_MORE, SHARED, STRING_HIT.with(Expiry.NO), STRING_HIT.with(Expiry.ACCESS));
    addCases(
        CaseGroup.SHARED_MORE,
        SHARED,
        STRING_HIT.withThreads(2),
        STRING_PUT,
        Timed.of(Operation.PUT, LARGE));
    addVariantCases(CaseGroup.SHARED_MORE, SHARED, PICKET_SHARED);
    addCases(CaseGroup.STALE, SHARED, new MeasurementSpec.Staleness());
  }

  private void addRedisCases() {
    addCases(
        CaseGroup.REDIS_SERVICE, Provider.REDIS, new MeasurementSpec.Service(ServicePart.ZIPF, 16));
    // The clients that are not JCache providers have no entry processors and no cold reads.
    for (Timed timed :
        List.of(
            Timed.of(Operation.PUT, SMALL).withThreads(32),
            Timed.of(Operation.COLD_GET, SMALL).withThreads(32),
            Timed.of(Operation.PUT_ALL, SMALL),
            Timed.of(Operation.COLD_GET_ALL, SMALL),
            Timed.of(Operation.PUT, SMALL),
            Timed.of(Operation.REMOVE_PRESENT, SMALL),
            Timed.of(Operation.COLD_GET, SMALL),
            Timed.of(Operation.INVOKE, SMALL))) {
      List<Provider> providers =
          switch (timed.operation()) {
            case COLD_GET, COLD_GET_ALL, INVOKE -> Provider.REDIS_JCACHE;
            default -> Provider.REDIS;
          };
      addCases(CaseGroup.REDIS, providers, timed);
    }
    addCases(CaseGroup.REDIS, concat(Provider.REDIS, PICKET), Timed.of(Operation.HIT, SMALL));
    addCases(CaseGroup.REDIS_STALE, Provider.REDIS, new MeasurementSpec.Staleness());
  }

  private void addVariantCases(CaseGroup group, List<Provider> providers, Provider picket) {
    addCases(group, providers, STRING_HIT.withStatistics(), STRING_HIT.withThreads(32));
    addCases(group, providers, STRING_HIT.with(KeyKind.NUMBER), STRING_HIT.with(KeyKind.COMPOSITE));
    addCases(group, providers, STRING_PUT.with(KeyKind.COMPOSITE));
    addCases(group, providers, Timed.of(Operation.HIT, RECORD), Timed.of(Operation.PUT, RECORD));
    for (Operation op : EnumSet.complementOf(EnumSet.range(Operation.HIT, Operation.CLOCK))) {
      var variant =
          new BenchmarkCase(
              group, Timed.of(op, STRING), op.isPicketOnly() ? List.of(picket) : providers);
      // An operation that has a target is already in a group with a longer warm-up.
      if (cases.stream().noneMatch(existing -> existing.id().equals(variant.id()))) {
        cases.add(variant);
      }
    }
  }

  private void addGrowthCases() {
    addCases(
        CaseGroup.START,
        concat(LOCAL, PICKET_SHARED, HAZELCAST, Provider.REDISSON),
        MeasurementSpec.Startup.FIRST);
    addCases(CaseGroup.START, List.of(PICKET_SHARED), MeasurementSpec.Startup.RESTART);
    for (Operation op : List.of(Operation.HIT, Operation.PUT, Operation.COLD_GET)) {
      Timed timed = Timed.of(op, STRING);
      addCases(
          CaseGroup.ENTRIES,
          List.of(PICKET_SHARED),
          timed.withEntries(2000),
          timed.withEntries(20_000));
    }
    for (int count : List.of(1, 2, 8, 16)) {
      addCases(CaseGroup.INSTANCES, List.of(PICKET_SHARED), new MeasurementSpec.Instances(count));
    }
  }

  private void addCases(CaseGroup group, List<Provider> providers, MeasurementSpec... specs) {
    for (MeasurementSpec spec : specs) {
      cases.add(new BenchmarkCase(group, spec, providers));
    }
  }

  private static List<Provider> concat(List<Provider> providers, Provider... more) {
    return Stream.concat(providers.stream(), Stream.of(more)).toList();
  }
}
