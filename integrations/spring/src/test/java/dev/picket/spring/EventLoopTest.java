package dev.picket.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.picket.AsyncPicketCache;
import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Servers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Tagged methods and {@code async()} on a Reactor event loop, with a proxy in front of Redis. */
@Timeout(60)
class EventLoopTest {
  @Import({CachedService.Application.class, TaggedService.class})
  static class Application {}

  private final ProxiedServers proxies = Servers.sharedRedisAlone().proxied();
  private final ConfigurableApplicationContext context =
      ApplicationContexts.startContext(
          Application.class,
          proxies.settings(UUID.randomUUID().toString()),
          "picket.caches.other.shared=false");
  private final TaggedService service = context.getBean(TaggedService.class);
  private final AsyncPicketCache<Object, Object> cache =
      ApplicationContexts.getNativeCache(ApplicationContexts.getCache(context, "direct")).async();

  @AfterEach
  void stopContext() {
    context.close();
    proxies.close();
  }

  private static <T> T callOnEventLoop(Supplier<T> call) throws Exception {
    return CompletableFuture.supplyAsync(call, Schedulers.single()::schedule).get(20, SECONDS);
  }

  private List<CompletableFuture<Object>> startReads(String value) {
    return List.of(
        service.findFuture(1, () -> value),
        service.findFutureSync(1, () -> value),
        service.findMono(1, () -> value).toFuture(),
        service.findMonoSync(1, () -> value).toFuture(),
        cache.get("key", _ -> value));
  }

  @Test
  void hitIsCompleteOnReturn() throws Exception {
    callOnEventLoop(() -> startReads("stored")).forEach(CompletableFuture::join);

    // Repeated, since a read is no memory hit while a heartbeat is late.
    await()
        .pollDelay(Duration.ZERO)
        .untilAsserted(() ->
            assertThat(
                    callOnEventLoop(() ->
                        startReads("miss").stream().map(read -> read.getNow("pending")).toList()))
                .containsOnly("stored"));
  }

  @Test
  void noCallWaitsForASuspendedRedis() throws Exception {
    var body = new CompletableFuture<Object>();
    var startedEarlier =
        List.of(
            service.invalidateFuture(2, body),
            service.invalidateBeforeFuture(3, body),
            service.invalidateMono(4, Mono.fromFuture(body)).toFuture(),
            service.invalidateBeforeMono(5, Mono.fromFuture(body)).toFuture());
    proxies.redis().blackhole();

    List<CompletableFuture<?>> results = new ArrayList<>(startedEarlier);
    callOnEventLoop(() -> {
      body.complete("value");
      results.addAll(startReads("value"));
      results.add(service.invalidateFuture(6, body));
      results.add(service.invalidateBeforeFuture(7, body));
      results.add(service.invalidateMono(8, Mono.just("value")).toFuture());
      results.add(service.invalidateBeforeMono(9, Mono.just("value")).toFuture());
      return results.add(cache.put("other", "value").thenApply(_ -> "value"));
    });

    // A call that had waited for Redis would have timed out, and be complete.
    assertThat(results).noneMatch(CompletableFuture::isDone);
    proxies.redis().heal();
    assertThat(results).<Object>map(CompletableFuture::join).containsOnly("value");
  }
}
