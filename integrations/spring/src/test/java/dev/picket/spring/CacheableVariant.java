package dev.picket.spring;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The variants of a {@code @Cacheable} method. Spring calls other cache methods for each. */
enum CacheableVariant {
  DEFAULT,
  NAMED_MANAGER,
  SYNC,
  FUTURE,
  SYNC_FUTURE,
  MONO;

  String call(CachedService service, String key, Callable<String> body) throws Exception {
    try {
      return switch (this) {
        case DEFAULT -> service.find(key, body);
        case NAMED_MANAGER -> service.findWithNamedManager(key, body);
        case SYNC -> service.findSync(key, body);
        case FUTURE -> service.findFuture(key, () -> callOnOtherThread(body)).get();
        case SYNC_FUTURE -> service.findFutureSync(key, () -> callOnOtherThread(body)).get();
        case MONO -> service.findMono(key, body).toFuture().get();
      };
    } catch (ExecutionException e) {
      throw (Exception) e.getCause();
    }
  }

  static CompletableFuture<String> callOnOtherThread(Callable<String> body) {
    return Mono.fromCallable(body).subscribeOn(Schedulers.boundedElastic()).toFuture();
  }
}
