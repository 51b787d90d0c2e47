package dev.picket.examples.stock;

import java.sql.SQLException;
import javax.sql.DataSource;

/** The SQL table {@code stock (item, quantity)}. Each call is one transaction. */
public record StockTable(DataSource database) {

  public int getQuantity(int item) {
    return queryQuantity("SELECT quantity FROM stock WHERE item = ?", item);
  }

  /** Decrements the quantity of {@code item}, and returns the new quantity. */
  public int decrement(int item) {
    return executeUpdate("UPDATE stock SET quantity = quantity - 1 WHERE item = ?", item);
  }

  public void setQuantity(int item, int quantity) {
    executeUpdate("UPDATE stock SET quantity = ? WHERE item = ?", quantity, item);
  }

  private int executeUpdate(String sql, int... parameters) {
    return queryQuantity("SELECT quantity FROM FINAL TABLE (" + sql + ")", parameters);
  }

  private int queryQuantity(String sql, int... parameters) {
    try (var connection = database.getConnection();
        var statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setInt(i + 1, parameters[i]);
      }
      try (var rows = statement.executeQuery()) {
        if (!rows.next()) {
          throw new IllegalArgumentException("No such item: " + parameters[parameters.length - 1]);
        }
        return rows.getInt(1);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("SQL statement failed: " + sql, e);
    }
  }
}
