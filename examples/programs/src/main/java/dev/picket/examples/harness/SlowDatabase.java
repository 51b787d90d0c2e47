package dev.picket.examples.harness;

import dev.picket.examples.stock.StockTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import org.h2.api.Trigger;
import org.h2.jdbcx.JdbcConnectionPool;
import org.jspecify.annotations.Nullable;

/**
 * An H2 database in this JVM whose updates are slow. Its triggers run on the caller's thread, so
 * the harness can observe and stall statements without changes to the examples.
 */
public final class SlowDatabase implements AutoCloseable {
  static final int INITIAL_QUANTITY = 1_000_000;
  static final Duration UPDATE_TIME = Duration.ofMillis(20);

  /** Runs before each read of the table. */
  static final ScopedValue<Runnable> ON_READ = ScopedValue.newInstance();

  /** Runs in each update, with the row locked and before the commit. */
  static final ScopedValue<Runnable> ON_UPDATE = ScopedValue.newInstance();

  private final JdbcConnectionPool pool =
      JdbcConnectionPool.create("jdbc:h2:mem:" + UUID.randomUUID() + ";LOCK_TIMEOUT=60000", "", "");

  SlowDatabase(int itemCount, int maxConnections) throws SQLException {
    pool.setMaxConnections(maxConnections);
    try (var connection = pool.getConnection();
        var statement = connection.createStatement()) {
      statement.execute(
          """
          CREATE TABLE stock (item INT PRIMARY KEY, quantity INT NOT NULL);
          INSERT INTO stock SELECT x, %d FROM SYSTEM_RANGE(0, %d);
          CREATE TRIGGER watched BEFORE SELECT ON stock CALL '%s';
          CREATE TRIGGER slow AFTER UPDATE ON stock FOR EACH ROW CALL '%s';
          """
              .formatted(
                  INITIAL_QUANTITY,
                  itemCount - 1,
                  ReadTrigger.class.getName(),
                  UpdateTrigger.class.getName()));
    }
  }

  StockTable getTable() {
    return new StockTable(pool);
  }

  @Override
  public void close() {
    pool.dispose();
  }

  /** Public, because H2 creates it. */
  public static final class ReadTrigger implements Trigger {
    @Override
    public void fire(Connection connection, Object @Nullable [] before, Object @Nullable [] after) {
      ON_READ.orElse(() -> {}).run();
    }
  }

  /** Public, because H2 creates it. */
  public static final class UpdateTrigger implements Trigger {
    @Override
    public void fire(Connection connection, Object[] before, Object[] after) {
      Threads.sleep(UPDATE_TIME);
      ON_UPDATE.orElse(() -> {}).run();
    }
  }
}
