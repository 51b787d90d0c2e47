package dev.picket.hibernate.internal.transaction;

import dev.picket.hibernate.PicketRegionFactory;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.CacheException;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.jdbc.internal.LogicalConnectionProvidedImpl;

/** Determines whether a session may be reading from a database snapshot older than the session. */
public final class IsolationCheck {
  private static final System.Logger LOG = System.getLogger(IsolationCheck.class.getName());

  private enum SessionOrder {
    OPENS_FIRST,
    UNKNOWN
  }

  private final SessionOrder sessionOrder;
  private final AtomicBoolean warned = new AtomicBoolean();

  private IsolationCheck(SessionOrder sessionOrder) {
    this.sessionOrder = sessionOrder;
  }

  public static IsolationCheck of(Map<String, Object> settings) {
    String name = PicketRegionFactory.SESSION_OPENS_FIRST;
    String value = String.valueOf(settings.getOrDefault(name, false));
    return new IsolationCheck(
        switch (value.strip().toLowerCase(Locale.ROOT)) {
          case "true" -> SessionOrder.OPENS_FIRST;
          case "false" -> SessionOrder.UNKNOWN;
          default ->
              throw new CacheException("%s must be true or false, not '%s'".formatted(name, value));
        });
  }

  static boolean isJta(SharedSessionContractImplementor session) {
    return session.getTransactionCoordinator().getTransactionCoordinatorBuilder().isJta();
  }

  /** Whether other code can run statements in the session's transaction. */
  static boolean hasExternalTransaction(SharedSessionContractImplementor session) {
    return isJta(session)
        || session.getJdbcCoordinator().getLogicalConnection()
            instanceof LogicalConnectionProvidedImpl;
  }

  boolean isSnapshotAfterSessionOpen(SharedSessionContractImplementor session) {
    if (sessionOrder == SessionOrder.OPENS_FIRST
        || !hasExternalTransaction(session)
        || hasSnapshotPerStatement(session)) {
      return true;
    }
    if (!warned.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          ("A session in a JTA transaction, or on an application-provided connection, caches nothing above READ"
                  + " COMMITTED, since its snapshot may be older than the session. If no statement"
                  + " runs in such a transaction before its session opens, set %s=true")
              .formatted(PicketRegionFactory.SESSION_OPENS_FIRST));
    }
    return false;
  }

  private static boolean hasSnapshotPerStatement(SharedSessionContractImplementor session) {
    return session.doReturningWork(Connection::getTransactionIsolation)
        == Connection.TRANSACTION_READ_COMMITTED;
  }
}
