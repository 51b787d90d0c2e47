package dev.picket.spring;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Finds the isolation level of the thread's transaction, also where it is the database's default.
 */
final class JdbcIsolation {
  private static final boolean JDBC_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.jdbc.datasource.ConnectionHolder",
          JdbcIsolation.class.getClassLoader());

  private JdbcIsolation() {}

  /** Returns false if the level is unknown. It may query the database. */
  static boolean isReadCommitted() {
    if (TransactionSynchronizationManager.getCurrentTransactionIsolationLevel()
        instanceof Integer level) {
      return level == Connection.TRANSACTION_READ_COMMITTED;
    }
    if (!JDBC_PRESENT) {
      return false;
    }
    List<Object> holders =
        TransactionSynchronizationManager.getResourceMap().values().stream()
            .filter(resource -> resource instanceof ConnectionHolder)
            .toList();
    return !holders.isEmpty() && holders.stream().allMatch(JdbcIsolation::isReadCommitted);
  }

  private static boolean isReadCommitted(Object holder) {
    try {
      return ((ConnectionHolder) holder).getConnection().getTransactionIsolation()
          == Connection.TRANSACTION_READ_COMMITTED;
    } catch (SQLException | IllegalStateException _) {
      // The holder has no open connection.
      return false;
    }
  }
}
