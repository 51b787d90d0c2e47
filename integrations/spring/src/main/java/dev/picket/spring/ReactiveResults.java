package dev.picket.spring;

import dev.picket.spi.CacheTransaction;
import dev.picket.spi.OperationQueue;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ReactiveAdapter;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Binds an {@link Invocation} to the subscriptions of its result. Needs Reactor. */
final class ReactiveResults {
  private ReactiveResults() {}

  /** Returns {@code result}, which now terminates only once the invocation's writes are done. */
  static Object wrap(Object result, ReactiveAdapter adapter, Invocation invocation) {
    Mono<Optional<CacheTransaction>> transaction =
        PicketCacheManager.TRANSACTIONS_PRESENT
            ? ReactiveTransactions.joinCurrent(invocation)
            : Mono.just(Optional.empty());
    Mono<CompletableFuture<?>> onSubscribe =
        transaction.map(joined -> invocation.subscribe(joined.orElse(null)));
    Function<CompletableFuture<?>, Publisher<?>> onComplete = _ -> toMono(invocation.close());
    BiFunction<CompletableFuture<?>, Throwable, Publisher<?>> onError =
        (initialWrites, _) -> onComplete.apply(initialWrites);
    Function<CompletableFuture<?>, Publisher<?>> onCancel = _ -> toMono(invocation.cancel());
    Publisher<Object> source = adapter.toPublisher(result);
    return adapter.fromPublisher(
        adapter.isMultiValue()
            ? Flux.usingWhen(
                onSubscribe,
                initialWrites -> toMono(initialWrites).thenMany(source),
                onComplete,
                onError,
                onCancel)
            : Mono.usingWhen(
                onSubscribe,
                initialWrites -> toMono(initialWrites).then(Mono.from(source)),
                onComplete,
                onError,
                onCancel));
  }

  /** Returns a cached result as the method's reactive type. Spring caches a Flux as a list. */
  static Object publish(@Nullable Object cached, ReactiveAdapter adapter) {
    return adapter.fromPublisher(
        adapter.isMultiValue() && cached instanceof Iterable<?> items
            ? Flux.fromIterable(items)
            : Mono.justOrEmpty(cached));
  }

  private static Mono<?> toMono(CompletableFuture<?> writes) {
    return Mono.fromFuture(writes, /* suppressCancel= */ true);
  }

  /** A separate class, so that spring-tx is linked only if it is present. */
  private static final class ReactiveTransactions {
    /** A reactive transaction's snapshot time is unknown, so the transaction stores nothing. */
    static Mono<Optional<CacheTransaction>> joinCurrent(Invocation invocation) {
      return TransactionSynchronizationManager.forCurrentTransaction()
          .filter(
              manager -> manager.isActualTransactionActive() && manager.isSynchronizationActive())
          .map(manager -> Optional.of(register(manager, invocation.createNonBlockingQueue())))
          .onErrorComplete(NoTransactionException.class)
          .defaultIfEmpty(Optional.empty());
    }

    private static CacheTransaction register(
        TransactionSynchronizationManager manager, OperationQueue queue) {
      CacheTransaction transaction = CacheTransaction.join();
      manager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public Mono<Void> afterCompletion(int status) {
              return toMono(queue.execute(() -> transaction.complete(status == STATUS_COMMITTED)))
                  .then();
            }
          });
      return transaction;
    }
  }
}
