package dev.picket.example.payara.transactions;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import javax.sql.DataSource;

/** One interleaving on a new row, whose initial value is "old". It returns the values read. */
final class Scenario {
  interface TransactionRunner {
    void run(Callable<?> body) throws Exception;
  }

  private interface Removal {
    void run() throws Exception;
  }

  private final String key = UUID.randomUUID().toString();
  private final List<String> reads = new ArrayList<>();
  private final Accounts accounts;
  private final DataSource database;
  private final ExecutorService executor;
  private final TransactionRunner committing;
  private final TransactionRunner rollingBack;
  private boolean isTagged;

  Scenario(
      Accounts accounts,
      DataSource database,
      ExecutorService executor,
      TransactionRunner committing,
      TransactionRunner rollingBack) {
    this.accounts = accounts;
    this.database = database;
    this.executor = executor;
    this.committing = committing;
    this.rollingBack = rollingBack;
  }

  List<String> run(String name) throws Exception {
    execute("create table if not exists account (id varchar primary key, name varchar)");
    execute("insert into account values ('" + key + "', 'old')");
    isTagged = name.endsWith("Tag");
    switch (name) {
      case "invalidateTag" -> removeInTransaction(() -> accounts.updateTagged(key, () -> null));
      case "rollBackAfterInvalidateTag" ->
          rollingBack.run(() -> {
            accounts.updateTagged(key, this::updateRow);
            return readCached();
          });
      case "commitInsideInvalidateTag" -> {
        readCached();
        accounts.updateTagged(key, this::commitAndRead);
      }
      case "remove" -> removeInTransaction(() -> accounts.remove(key));
      case "removeAll" -> removeInTransaction(accounts::removeAll);
      case "readAndCommit" -> committing.run(this::updateAndRead);
      case "readAndRollBack" -> rollingBack.run(this::updateAndRead);
      case "putAndCommit" -> committing.run(this::putAndRead);
      case "putAndRollBack" -> rollingBack.run(this::putAndRead);
      case "rollBackInsideRead" -> reads.add(accounts.find(key, this::updateAndRollBack));
      case "rollBackInsidePut" -> accounts.put(key, "new", this::updateAndRollBack);
      case "rollBackAfterPut" -> accounts.putFirst(key, "new", this::updateAndRollBack);
      case "commitInsideRemove" -> {
        readCached();
        accounts.update(key, this::commitAndRead);
      }
      case "commitInsidePut" -> {
        readCached();
        accounts.put(key, "new", this::commitAndRead);
      }
      case "snapshot" -> committing.run(this::readStaleSnapshot);
      case "requiresNew" -> rollingBack.run(this::updateInNewTransaction);
      default -> throw new IllegalArgumentException("Unknown scenario " + name);
    }
    reads.add(findAccount(() -> "miss " + selectRow()));
    return reads;
  }

  private void removeInTransaction(Removal removal) throws Exception {
    readCached();
    committing.run(() -> {
      updateRow();
      removal.run();
      executor.submit(this::readCached).get();
      return readCached();
    });
  }

  private Object updateAndRead() throws Exception {
    updateRow();
    return readCached();
  }

  private Object commitAndRead() throws Exception {
    committing.run(this::updateRow);
    return executor.submit(this::readCached).get();
  }

  private Object putAndRead() throws Exception {
    accounts.put(key, "new", this::updateRow);
    executor.submit(this::readCached).get();
    return reads.add(accounts.find(key, () -> "miss"));
  }

  private String updateAndRollBack() throws Exception {
    rollingBack.run(this::updateRow);
    return "new";
  }

  private Object readStaleSnapshot() throws Exception {
    selectRow();
    executor
        .submit(() -> {
          accounts.updateInNewTransaction(key, this::updateRow);
          return null;
        })
        .get();
    return readCached();
  }

  private Object updateInNewTransaction() throws Exception {
    readCached();
    accounts.updateInNewTransaction(key, this::updateRow);
    return executor.submit(this::readCached).get();
  }

  private Object readCached() throws Exception {
    return reads.add(findAccount(this::selectRow));
  }

  private String findAccount(Callable<String> body) throws Exception {
    return isTagged ? accounts.findTagged(key, body) : accounts.find(key, body);
  }

  private String selectRow() throws SQLException {
    try (var connection = database.getConnection();
        var statement = connection.createStatement();
        var rows = statement.executeQuery("select name from account where id = '" + key + "'")) {
      rows.next();
      return rows.getString(1);
    }
  }

  private boolean updateRow() throws SQLException {
    return execute("update account set name = 'new' where id = '" + key + "'");
  }

  private boolean execute(String sql) throws SQLException {
    try (var connection = database.getConnection();
        var statement = connection.createStatement()) {
      return statement.execute(sql);
    }
  }
}
