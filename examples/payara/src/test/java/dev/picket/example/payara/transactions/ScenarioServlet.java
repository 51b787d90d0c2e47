package dev.picket.example.payara.transactions;

import dev.picket.PicketManager;
import dev.picket.example.payara.transactions.Scenario.TransactionRunner;
import jakarta.annotation.Resource;
import jakarta.annotation.sql.DataSourceDefinition;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.cache.CacheManager;
import javax.sql.DataSource;

/** Runs a {@link Scenario} on the given data source and kind of transaction. */
@WebServlet({"/scenario", "/hibernate"})
@DataSourceDefinition(
    name = "java:app/jdbc/local",
    className = "org.h2.Driver",
    url = "jdbc:h2:mem:local;DB_CLOSE_DELAY=-1",
    isolationLevel = Connection.TRANSACTION_REPEATABLE_READ)
@DataSourceDefinition(
    name = "java:app/jdbc/xa",
    className = "org.h2.jdbcx.JdbcDataSource",
    url = "jdbc:h2:mem:xa;DB_CLOSE_DELAY=-1",
    isolationLevel = Connection.TRANSACTION_REPEATABLE_READ)
@DataSourceDefinition(
    name = "java:app/jdbc/shop",
    className = "org.h2.Driver",
    url = "jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1")
public class ScenarioServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Inject transient Accounts accounts;
  @Inject transient AccountsEjb ejb;
  @Inject transient CacheManager manager;
  @Inject transient UserTransaction injectedTransaction;
  @Resource transient UserTransaction resourceTransaction;
  @Resource transient TransactionSynchronizationRegistry registry;
  @Resource transient ManagedExecutorService executor;
  @PersistenceContext transient EntityManager entities;

  @Resource(lookup = "java:app/jdbc/local")
  transient DataSource localDatabase;

  @Resource(lookup = "java:app/jdbc/xa")
  transient DataSource xaDatabase;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    try {
      boolean isHibernate = request.getServletPath().equals("/hibernate");
      response.getWriter().print(isHibernate ? runHibernate() : runScenario(request));
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }

  private List<String> runScenario(HttpServletRequest request) throws Exception {
    TransactionRunner committing =
        switch (request.getParameter("transaction")) {
          case "transactional" -> accounts::runInTransaction;
          case "ejb" -> ejb::runInTransaction;
          case "injected" -> body -> runInTransaction(injectedTransaction, body);
          default -> body -> runInTransaction(resourceTransaction, body);
        };
    TransactionRunner rollingBack =
        body ->
            committing.run(() -> {
              body.call();
              registry.setRollbackOnly();
              return null;
            });
    DataSource database =
        request.getParameter("database").equals("xa") ? xaDatabase : localDatabase;
    return new Scenario(accounts, database, executor, committing, rollingBack)
        .run(request.getParameter("name"));
  }

  private static void runInTransaction(UserTransaction transaction, Callable<?> body)
      throws Exception {
    transaction.begin();
    body.call();
    if (transaction.getStatus() == Status.STATUS_ACTIVE) {
      transaction.commit();
    } else {
      transaction.rollback();
    }
  }

  /**
   * Returns the manager's mode and, for each read, its price and whether the region has an entry.
   */
  private List<Object> runHibernate() throws Exception {
    List<Object> observations = new ArrayList<>();
    observations.add(manager.unwrap(PicketManager.class).status().details().get("mode"));
    Callable<?> read =
        () -> {
          observations.add(entities.find(Product.class, 0L).price);
          return observations.add(manager.getCache(Product.class.getName()).iterator().hasNext());
        };
    accounts.runInTransaction(() -> entities.merge(new Product()));
    accounts.runInTransaction(read);
    accounts.runInTransaction(() -> entities.find(Product.class, 0L).price = 200);
    accounts.runInTransaction(read);
    return observations;
  }
}
