package dev.picket.contract;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CountingLoader;
import dev.picket.contract.support.Deployment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.stream.IntStream;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code invokeAll}, which locks several keys of a shared cache at a time. */
@ParameterizedClass
@EnumSource(value = Deployment.class, names = "SHARED", mode = EnumSource.Mode.EXCLUDE)
class InvokeAllContractTest extends AbstractContractTest {
  private static final EntryProcessor<String, String, Void> APPEND =
      (entry, _) -> {
        entry.setValue((entry.exists() ? entry.getValue() : "") + "x");
        return null;
      };

  private static SequencedSet<String> createKeys(int count) {
    return new LinkedHashSet<>(IntStream.range(0, count).mapToObj(i -> "k" + i).toList());
  }

  @Test
  void processorsRunOnceInOrderInCallerThreadAndFailSeparately() {
    var pair = fixture.createPair(newConfig());
    var keys = createKeys(250);
    Thread caller = Thread.currentThread();
    List<String> processedKeys = new ArrayList<>();

    var results =
        pair.a()
            .<Thread>invokeAll(
                keys,
                (entry, _) -> {
                  processedKeys.add(entry.getKey());
                  entry.setValue("v");
                  return entry.getKey().endsWith("7")
                      ? CountingLoader.throwInjectedException()
                      : Thread.currentThread();
                });

    assertThat(processedKeys).containsExactlyElementsOf(keys);
    for (String key : keys) {
      if (key.endsWith("7")) {
        assertThatThrownBy(results.get(key)::get)
            .isInstanceOf(EntryProcessorException.class)
            .hasCauseInstanceOf(CountingLoader.InjectedException.class);
        assertThat(pair.b().get(key)).isNull();
      } else {
        assertThat(results.get(key).get()).isSameAs(caller);
        assertThat(pair.b().get(key)).isEqualTo("v");
      }
    }
  }

  @Test
  void processorMayWriteEarlierAndLaterKeysOfCall() {
    var cache = fixture.createCache(newConfig());

    var results =
        cache.invokeAll(
            createKeys(3),
            (entry, _) -> {
              if (entry.getKey().equals("k1")) {
                cache.put("k0", "nested");
                cache.put("k2", "nested");
              }
              return APPEND.process(entry);
            });

    assertThat(results).isEmpty();
    assertThat(cache.get("k0")).isEqualTo("nested");
    assertThat(cache.get("k2")).isEqualTo("nestedx");
  }

  @Test
  void blockedProcessorDoesNotKeepOtherKeysLocked() {
    var pair = fixture.createPair(newConfig());
    var blockingPoint = fixture.newBlockingPoint();
    EntryProcessor<String, String, Void> processor =
        (entry, _) ->
            APPEND.process(
                entry.getKey().equals("k1") ? blockingPoint.blockThenReturn(entry) : entry);
    var call = supplyAsync(() -> pair.a().invokeAll(createKeys(3), processor));
    blockingPoint.awaitBlocked();

    assertThat(pair.b().getAndPut("k0", "other")).isEqualTo("x");
    assertThat(pair.b().getAndPut("k2", "other")).isNull();
    blockingPoint.release();

    assertThat(awaitResult(call)).isEmpty();
    assertThat(pair.b().get("k2")).isEqualTo("otherx");
  }

  @Test
  void callsInOppositeOrdersLoseNoUpdate() {
    var pair = fixture.createPair(newConfig());
    var keys = createKeys(40);
    for (int round = 0; round < 3; round++) {
      var other = supplyAsync(() -> pair.a().invokeAll(keys, APPEND));
      assertThat(pair.b().invokeAll(keys.reversed(), APPEND)).isEmpty();
      assertThat(awaitResult(other)).isEmpty();
    }
    assertThat(pair.a().getAll(keys).values()).hasSameSizeAs(keys).containsOnly("xxxxxx");
  }

  @Test
  void virtualMachineErrorEndsCallAndUnlocksAllKeys() {
    var pair = fixture.createPair(newConfig());
    EntryProcessor<String, String, Void> processor =
        (entry, _) -> {
          if (entry.getKey().equals("k1")) {
            throw new StackOverflowError();
          }
          return APPEND.process(entry);
        };

    assertThatThrownBy(() -> pair.a().invokeAll(createKeys(3), processor))
        .isInstanceOf(StackOverflowError.class);

    assertThat(pair.b().getAndPut("k0", "other")).isEqualTo("x");
    assertThat(pair.b().getAndPut("k1", "other")).isNull();
    assertThat(pair.b().getAndPut("k2", "other")).isNull();
  }
}
