package dev.picket.quarkus;

import dev.picket.spi.CacheTransaction;
import dev.picket.spi.JtaTransactionSource;
import dev.picket.spi.TransactionSource;
import io.quarkus.arc.Arc;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import jakarta.transaction.TransactionScoped;
import jakarta.transaction.TransactionSynchronizationRegistry;
import javax.cache.CacheManager;

/** Records the start of each JTA transaction. It is a bean only if the application has JTA. */
@Singleton
public final class TransactionObserver {
  private final JtaTransactionSource source;
  private final CacheManager manager;

  TransactionObserver(TransactionSynchronizationRegistry registry, CacheManager manager) {
    this.manager = manager;
    source = new JtaTransactionSource(registry);
  }

  /** Returns the application's transactions, or none if it has no JTA. */
  static TransactionSource findSource() {
    return Arc.container().instance(TransactionObserver.class).orElse(null)
            instanceof TransactionObserver observer
        ? observer.source
        : TransactionSource.NONE;
  }

  /** Quarkus fires the event in {@code begin}. Later observers may already read the database. */
  void beginTransaction(
      @Observes
          @Priority(Interceptor.Priority.PLATFORM_BEFORE)
          @Initialized(TransactionScoped.class)
          Object event) {
    source.attachTransaction(() -> CacheTransaction.begin(manager));
  }
}
