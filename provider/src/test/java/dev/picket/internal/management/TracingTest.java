package dev.picket.internal.management;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.EntryOptions;
import dev.picket.PicketCache;
import dev.picket.PicketManager;
import dev.picket.PicketObservations;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.AsyncCalls;
import dev.picket.contract.support.CacheConfigs;
import dev.picket.contract.support.CacheFixture;
import dev.picket.spi.OpenTelemetrySpans;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.ObservationView;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import javax.cache.processor.EntryProcessorException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The spans of calls to the servers. On a cluster, a bulk call uses a thread for each partition.
 */
@ParameterizedClass
@EnumSource(names = {"SHARED", "CLUSTER_REDIS_ALONE"})
class TracingTest extends AbstractContractTest {
  @RegisterExtension
  static final OpenTelemetryExtension TELEMETRY = OpenTelemetryExtension.create();

  private final ObservationRegistry registry = ObservationRegistry.create();
  private final Queue<Observation.Context> observations = new ConcurrentLinkedQueue<>();

  private CacheManager openObservedManager(String... settings) {
    registry
        .observationConfig()
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public boolean supportsContext(Observation.Context context) {
                return context.getName().equals("picket.call");
              }

              @Override
              public void onStop(Observation.Context context) {
                observations.add(context);
              }
            });
    var manager = fixture.newManager(settings);
    new PicketObservations(manager).bindTo(registry);
    return manager;
  }

  private PicketCache<String, String> createCache(CacheManager manager) {
    return fixture.createNamedCache(manager, CacheFixture.newCacheName(), CacheConfigs.newConfig());
  }

  private static Set<String> createKeys(String prefix) {
    return IntStream.range(0, 20).mapToObj(i -> "secret-" + prefix + i).collect(toSet());
  }

  private static void makeRemoteCalls(PicketCache<String, String> cache) {
    cache.put("secret-key", "secret-value", EntryOptions.defaults().withTags("secret-tag"));
    cache.getAll(createKeys("read"));
    cache.get("secret-load", _ -> "secret-value");
    cache.invokeAll(createKeys("invoke"), (entry, _) -> entry.exists());
    AsyncCalls.awaitResult(cache.async().getAll(createKeys("async")));
    AsyncCalls.awaitResult(cache.async().put("secret-async", "secret-value"));
    cache.beginInvalidation(createKeys("invalidate")).close();
    cache.getCacheManager().unwrap(PicketManager.class).invalidateTag("secret-tag");
    cache.clear();
  }

  private static void failWrite(PicketCache<String, String> cache) {
    assertThatThrownBy(() ->
            cache.invoke(
                "secret-key",
                (entry, _) -> {
                  throw new IllegalStateException(entry.getKey());
                }))
        .isInstanceOf(EntryProcessorException.class);
  }

  private static String findRootName(Observation.ContextView context) {
    return context.getParentObservation() instanceof ObservationView parent
        ? findRootName(parent.getContextView())
        : context.getName();
  }

  @Test
  void remoteCallsDescendFromCallersObservation() {
    var cache = createCache(openObservedManager());

    Observation.createNotStarted("request", registry).observe(() -> makeRemoteCalls(cache));

    assertThat(observations).extracting(TracingTest::findRootName).containsOnly("request");
    assertThat(observations)
        .extracting(Observation.Context::getContextualName)
        .containsOnly(
            "picket read",
            "picket write",
            "picket fill",
            "picket clear",
            "picket acquire-load-lock",
            "picket block-fills",
            "picket unblock-fills");
    assertThat(observations)
        .flatExtracting(
            context -> context.getAllKeyValues().stream().map(KeyValue::getValue).toList())
        .contains(cache.getName(), "$picket.tags")
        .noneMatch(value -> value.contains("secret"));
    assertThat(registry.getCurrentObservation()).isNull();
  }

  @Test
  void memoryHitsAreNotObserved() {
    var cache = createCache(openObservedManager());
    cache.put("k", "v", EntryOptions.defaults().withTags("t"));

    // The first reads may precede the lease.
    AsyncCalls.waitUntil(() -> {
      observations.clear();
      assertThat(cache.get("k")).isEqualTo("v");
      assertThat(cache.getAll(Set.of("k"))).hasSize(1);
      assertThat(AsyncCalls.awaitResult(cache.async().get("k"))).isEqualTo("v");
      assertThat(cache.putIfAbsent("k", "other")).isFalse();
      assertThat(observations).isEmpty();
    });
  }

  @Test
  void localCacheIsNotObserved() {
    var cache = createCache(openObservedManager("defaults.shared=false"));

    cache.put("k", "v");
    cache.get("absent", _ -> "v");
    cache.clear();

    assertThat(observations).isEmpty();
  }

  @Test
  void failedObservationHasOnlyExceptionClass() {
    failWrite(createCache(openObservedManager()));

    assertThat(observations)
        .singleElement()
        .satisfies(context -> {
          String errorType = EntryProcessorException.class.getName();
          assertThat(context.getLowCardinalityKeyValues())
              .contains(KeyValue.of("error.type", errorType));
          assertThat(context.getError()).hasMessage(errorType).hasNoCause();
        });
  }

  @Test
  void openTelemetrySpansBelongToCallersTrace() {
    var manager = fixture.newManager();
    new OpenTelemetrySpans(manager).bindTo(TELEMETRY.getOpenTelemetry());
    var cache = createCache(manager);
    Span request =
        TELEMETRY.getOpenTelemetry().getTracer("test").spanBuilder("request").startSpan();

    try (var _ = request.makeCurrent()) {
      makeRemoteCalls(cache);
      failWrite(cache);
    }

    List<SpanData> spans = TELEMETRY.getSpans();
    assertThat(spans)
        .extracting(SpanData::getTraceId)
        .containsOnly(request.getSpanContext().getTraceId());
    assertThat(spans).extracting(SpanData::getName).contains("picket read", "picket write");
    assertThat(spans.getLast().getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(spans.toString()).doesNotContain("secret");
  }
}
