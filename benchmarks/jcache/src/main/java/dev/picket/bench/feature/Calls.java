package dev.picket.bench.feature;

import dev.picket.bench.workload.ValueKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys, values and loops of all providers. A batch returns the number of calls that it made.
 */
final class Calls {
  static final List<String> KEYS = createKeys(1000);
  static final Object SMALL_VALUE = ValueKind.SMALL.createValue(0);
  static final Duration ENTRY_TTL = Duration.ofMinutes(30);
  static final int IN_FLIGHT_COUNT = 50;
  private static final int BULK_KEY_COUNT = 100;

  /** Few enough that a batch of round trips is much shorter than a sample. */
  private static final List<String> NETWORK_KEYS = KEYS.subList(0, 2 * IN_FLIGHT_COUNT);

  private static final AtomicLong NEW_KEY_COUNT = new AtomicLong();

  /** A case's batch, and its baseline's. */
  record Pair(IntSupplier measured, IntSupplier baseline) {}

  private Calls() {}

  static List<String> createKeys(int count) {
    return IntStream.range(0, count).mapToObj(index -> "key-" + index).toList();
  }

  static Map<Object, Object> createSmallValues(Collection<?> keys) {
    return keys.stream().collect(Collectors.toMap(key -> key, _ -> SMALL_VALUE));
  }

  static Map<Object, Object> createStrings() {
    return IntStream.range(0, KEYS.size())
        .boxed()
        .collect(Collectors.toMap(KEYS::get, ValueKind.STRING::createValue));
  }

  /** Calls {@code call} with each key. */
  static IntSupplier callEach(Consumer<Object> call) {
    return () -> {
      NETWORK_KEYS.forEach(call);
      return NETWORK_KEYS.size();
    };
  }

  /** Starts {@code inFlightCount} calls at a time, and passes their results to {@code check}. */
  static IntSupplier callAsync(
      int inFlightCount,
      Function<Object, CompletionStage<?>> call,
      Consumer<@Nullable Object> check) {
    return () -> {
      List<CompletionStage<?>> inFlight = new ArrayList<>(inFlightCount);
      for (String key : NETWORK_KEYS) {
        inFlight.add(call.apply(key));
        if (inFlight.size() == inFlightCount) {
          inFlight.forEach(stage -> check.accept(stage.toCompletableFuture().join()));
          inFlight.clear();
        }
      }
      return NETWORK_KEYS.size();
    };
  }

  /** Makes one call with keys that no cache has seen. {@code load} returns the number of values. */
  static IntSupplier loadNewKeys(ToIntFunction<Set<Object>> load) {
    return () -> {
      Set<Object> keys = new HashSet<>();
      while (keys.size() < BULK_KEY_COUNT) {
        keys.add("new-" + NEW_KEY_COUNT.incrementAndGet());
      }
      if (load.applyAsInt(keys) != keys.size()) {
        throw new IllegalStateException("A bulk load did not return a value for each key");
      }
      return 1;
    };
  }

  /** As {@link #loadNewKeys}, with one call of {@code load} for each key. */
  static IntSupplier loadNewKeysSingly(Function<Object, @Nullable Object> load) {
    return loadNewKeys(keys -> (int) keys.stream().filter(key -> load.apply(key) != null).count());
  }

  /**
   * As {@link #loadNewKeys}, in cache-aside code, which may load a key twice or store a stale
   * value.
   */
  static IntSupplier getAndPutNewKeys(
      Function<Set<Object>, Map<Object, Object>> getAll, Consumer<Map<Object, Object>> putAll) {
    return loadNewKeys(keys -> {
      int hitCount = getAll.apply(keys).size();
      Map<Object, Object> loaded = createSmallValues(keys);
      putAll.accept(loaded);
      return hitCount + loaded.size();
    });
  }

  static void checkHit(@Nullable Object value) {
    if (value == null) {
      throw new IllegalStateException("A read missed");
    }
  }
}
