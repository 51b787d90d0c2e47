package dev.picket.cdi;

import dev.picket.spi.CacheTransaction;
import dev.picket.spi.JtaTransactionSource;
import dev.picket.spi.TransactionSource;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.function.BooleanSupplier;
import javax.cache.CacheManager;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * The container's JTA transactions. Payara fires no event when one begins, so a transaction starts,
 * for the cache, at the first {@link #getCurrentTransaction} in it. {@link TransactionInterceptor}
 * and {@link UserTransactionDecorator} call that before the application's first statement.
 */
final class ContainerTransactions implements TransactionSource {
  private static final String REGISTRY_NAME = "java:comp/TransactionSynchronizationRegistry";

  private record Jta(TransactionSynchronizationRegistry registry, JtaTransactionSource source) {}

  private final CacheManager manager;
  private volatile @Nullable Jta jta;

  ContainerTransactions(CacheManager manager) {
    this.manager = manager;
  }

  @Override
  public @Nullable CacheTransaction getCurrentTransaction() {
    return findJta() instanceof Jta found
        ? found.source.attachTransaction(() ->
            hasNoResources(found.registry.getTransactionKey())
                ? CacheTransaction.begin(manager)
                : CacheTransaction.join())
        : null;
  }

  @Override
  public BooleanSupplier trackRollbacks() {
    return (findJta() instanceof Jta found ? found.source : NONE).trackRollbacks();
  }

  /** Returns null without JTA. A failure is not cached, since it may depend on the thread. */
  @SuppressWarnings("BanJNDI") // The name is a constant, of an object in this server.
  private @Nullable Jta findJta() {
    if (jta == null) {
      try {
        setRegistry(InitialContext.doLookup(REGISTRY_NAME));
      } catch (NamingException _) {
        return null;
      }
    }
    return jta;
  }

  private synchronized void setRegistry(TransactionSynchronizationRegistry registry) {
    if (jta == null) {
      jta = new Jta(registry, new JtaTransactionSource(registry));
    }
  }

  /**
   * Whether {@code transaction} has enlisted no connection, and so has no snapshot yet. JTA has no
   * such query, and Payara's transaction class is not in its API. Returns false if it is unknown.
   */
  private static boolean hasNoResources(Object transaction) {
    Class<?> type = transaction.getClass();
    try {
      return Boolean.TRUE.equals(type.getMethod("isLocalTx").invoke(transaction))
          && type.getMethod("getNonXAResource").invoke(transaction) == null;
    } catch (ReflectiveOperationException _) {
      return false;
    }
  }
}
