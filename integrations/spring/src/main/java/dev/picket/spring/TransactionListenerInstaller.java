package dev.picket.spring;

import dev.picket.spi.CommitHooks;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/**
 * Notifies each {@link PicketCacheManager} bean when a transaction manager bean begins a
 * transaction, in whichever order they are created. Boot adds listener beans only to the managers
 * that it builds.
 */
final class TransactionListenerInstaller implements BeanPostProcessor, PriorityOrdered {
  private final List<SpringTransactions> sources = new CopyOnWriteArrayList<>();

  List<SpringTransactions> getSources() {
    return List.copyOf(sources);
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof PicketCacheManager manager
        && manager.transactions instanceof SpringTransactions source) {
      sources.add(source);
    } else if (bean instanceof AbstractPlatformTransactionManager manager) {
      // First, so that the other listeners can use caches in the new transaction.
      List<TransactionExecutionListener> listeners =
          new ArrayList<>(List.of(new Listener(manager, sources)));
      listeners.addAll(manager.getTransactionExecutionListeners());
      manager.setTransactionExecutionListeners(listeners);
    }
    return bean;
  }

  private record Listener(
      AbstractPlatformTransactionManager manager, List<SpringTransactions> sources)
      implements TransactionExecutionListener {
    @Override
    public void beforeBegin(TransactionExecution execution) {
      sources.forEach(source -> source.beforeBegin(execution));
    }

    @Override
    public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
      sources.forEach(source -> source.afterBegin(manager, execution, failure == null));
    }

    @Override
    public void beforeCommit(TransactionExecution execution) {
      // A synchronized transaction has already done this, before the flush.
      if (execution.isNewTransaction() && !execution.isReadOnly()) {
        CommitHooks.runHooks();
      }
    }

    @Override
    public void afterCommit(TransactionExecution execution, @Nullable Throwable failure) {
      sources.forEach(source -> source.afterEnd(execution, failure == null));
    }

    @Override
    public void afterRollback(TransactionExecution execution, @Nullable Throwable failure) {
      sources.forEach(source -> source.afterEnd(execution, /* committed= */ false));
    }
  }
}
