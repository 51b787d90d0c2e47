package dev.picket.internal.management;

import dev.picket.internal.stats.CallRecorder;
import dev.picket.internal.stats.CallRecorder.CacheMode;
import dev.picket.internal.stats.CallType;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** One cache's timers for writes, loads and cold reads. */
final class CallTimers implements CallRecorder.DurationListener {
  /** Few buckets, since each is a time series for every timer of every cache. */
  private static final Duration[] BUCKETS =
      LongStream.of(
              250, 1_000, 2_500, 10_000, 25_000, 100_000, 250_000, 1_000_000, 2_500_000, 10_000_000)
          .mapToObj(micros -> Duration.of(micros, ChronoUnit.MICROS))
          .toArray(Duration[]::new);

  private final Map<CallType, Timer> timers = new EnumMap<>(CallType.class);

  CallTimers(MeterRegistry registry, Tags cacheTags, CacheMode mode) {
    Tags tags = cacheTags.and("mode", mode.name().toLowerCase(Locale.ROOT));
    Timer writes = createTimer("write", "Writes, fills and clears").tags(tags).register(registry);
    List.of(CallType.WRITE, CallType.FILL, CallType.CLEAR)
        .forEach(type -> timers.put(type, writes));
    timers.put(
        CallType.LOAD, createTimer("load", "Calls of a loader").tags(tags).register(registry));
    if (mode == CacheMode.SHARED) {
      timers.put(
          CallType.READ,
          createTimer("cold.read", "Reads that memory could not serve")
              .tags(tags)
              .register(registry));
    }
  }

  private static Timer.Builder createTimer(String name, String description) {
    return Timer.builder("picket.cache." + name + ".duration")
        .description(description)
        .serviceLevelObjectives(BUCKETS);
  }

  Set<Timer> getTimers() {
    return Set.copyOf(timers.values());
  }

  @Override
  public void onCallEnded(CallType type, long nanos) {
    if (timers.get(type) instanceof Timer timer) {
      timer.record(nanos, TimeUnit.NANOSECONDS);
    }
  }
}
