package dev.picket.internal.cql;

import com.datastax.oss.driver.api.core.NoNodeAvailableException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.servererrors.QueryExecutionException;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import dev.picket.CacheUnavailableException;
import dev.picket.internal.config.ScyllaSettings;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.ServerHealth;
import dev.picket.internal.util.Throwables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Executes statements on Scylla. Calls fail fast while the health probes mark it as down. */
public final class CqlClient implements AutoCloseable {
  /** How long a call retries while {@code health} is up. */
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

  private static final Duration MAX_BACKOFF = Duration.ofMillis(100);
  private static final Duration RECONNECT_INTERVAL = Duration.ofMillis(500);

  /** If a new session did not end the outage, another is unlikely to. */
  private static final Duration RECONNECT_DELAY_AFTER_SUCCESS = Duration.ofSeconds(10);

  /** The driver logs each rejection, and password verification is expensive for the server. */
  private static final Duration RECONNECT_DELAY_AFTER_REJECTION = Duration.ofSeconds(30);

  /** A connection has 1,024 streams; the remainder is reserved for the health probes. */
  private static final int MAX_IN_FLIGHT = 768;

  private final ScyllaSettings settings;
  private final ServerHealth health;
  private final Semaphore streams = new Semaphore(MAX_IN_FLIGHT, true);
  private volatile @Nullable PreparedSession session;
  private volatile Throwable connectFailure = new IllegalStateException("not connected yet");

  /** Whether the last failed probe received an error reply, which a new session cannot fix. */
  private volatile boolean lacksReplicas;

  private volatile boolean closed;
  private Deadline nextAttempt = Deadline.after(Duration.ZERO);

  public CqlClient(ScyllaSettings settings) {
    this.settings = settings;
    health = new ServerHealth(settings.toString());
  }

  public ServerHealth getHealth() {
    return health;
  }

  /**
   * Opens the first session, and creates the schema.
   *
   * @throws CacheUnavailableException in an outage
   * @throws CacheException if the settings are invalid
   */
  public void start() {
    try {
      connect();
    } catch (CacheUnavailableException e) {
      PreparedSession.checkHandshakes(settings);
      throw health.wrapFailure(e);
    }
  }

  private void connect() {
    try {
      PreparedSession opened = PreparedSession.open(settings);
      if (session != null && health.isUp()) {
        opened.close();
      } else {
        replaceSession(opened);
      }
    } catch (CacheException e) {
      connectFailure = e;
      throw e;
    }
  }

  /**
   * Tries to open a new session during an outage, and returns the delay until the next call. The
   * old session also reconnects, but only to known addresses, and cannot recreate a lost schema.
   */
  public Duration reconnect() {
    boolean needsSession = session == null || (!health.isUp() && !lacksReplicas);
    if (needsSession && nextAttempt.isExpired()) {
      try {
        connect();
        nextAttempt = Deadline.after(RECONNECT_DELAY_AFTER_SUCCESS);
      } catch (CacheUnavailableException _) {
        // The probes report the outage.
      } catch (CacheException _) {
        nextAttempt = Deadline.after(RECONNECT_DELAY_AFTER_REJECTION);
        if (!health.isUp()) {
          replaceSession(null);
        }
      }
    }
    return RECONNECT_INTERVAL;
  }

  private void replaceSession(@Nullable PreparedSession next) {
    PreparedSession obsolete;
    synchronized (this) {
      // A session that opens concurrently with close() is closed by the later of the two.
      obsolete = closed && next != null ? next : session;
      session = closed ? null : next;
    }
    if (obsolete != null) {
      obsolete.close();
    }
  }

  private PreparedSession getSession() {
    if (session instanceof PreparedSession current) {
      return current;
    }
    throw closed
        ? new CacheUnavailableException("The cache manager is closed")
        : health.wrapFailure(connectFailure);
  }

  BoundStatement bind(CqlStatement cql, Object... values) {
    health.checkAvailable();
    return bindProbe(cql, values);
  }

  BoundStatement bindProbe(CqlStatement cql, Object... values) {
    return getSession().bind(cql, values);
  }

  /** Executes {@code statement} without retries, even if {@code health} is down. */
  AsyncResultSet executeProbe(BoundStatement statement) {
    CompletableFuture<AsyncResultSet> result = getSession().executeAsync(statement);
    Throwable failure = awaitFailure(result, Deadline.after(REQUEST_TIMEOUT));
    if (failure != null) {
      lacksReplicas = Throwables.hasCause(failure, QueryExecutionException.class);
      throw health.wrapFailure(failure);
    }
    return result.resultNow();
  }

  AsyncResultSet execute(BoundStatement statement) {
    return execute(List.of(statement), Function.identity()).getFirst();
  }

  /** Executes one batch of queries by primary key. A missing row is null. */
  List<@Nullable Row> readRows(List<BoundStatement> queries) {
    List<AsyncResultSet> pages = execute(queries, Function.identity());
    List<@Nullable Row> rows = new ArrayList<>(pages.size());
    for (int i = 0; i < pages.size(); i++) {
      Row row = pages.get(i).one();
      if (row == null
          && Paging.getNextPageQuery(pages.get(i), queries.get(i)) instanceof BoundStatement next) {
        row = Paging.readAllRows(next, this::execute).stream().findAny().orElse(null);
      }
      rows.add(row);
    }
    return rows;
  }

  /** Executes one batch of idempotent statements concurrently, sending each once it is bound. */
  <T> List<AsyncResultSet> execute(List<T> items, Function<T, BoundStatement> binder) {
    var deadline = Deadline.after(REQUEST_TIMEOUT);
    acquireStreams(items.size(), deadline);
    try {
      List<BoundStatement> statements = new ArrayList<>(items.size());
      List<CompletableFuture<AsyncResultSet>> results = new ArrayList<>(items.size());
      for (T item : items) {
        statements.add(binder.apply(item));
        results.add(getSession().executeAsync(statements.getLast()));
      }
      for (int i = 0; i < results.size(); i++) {
        while (awaitFailure(results.get(i), deadline) instanceof Throwable failure) {
          if (failure instanceof QueryValidationException || !deadline.backOff(MAX_BACKOFF)) {
            throw health.wrapFailure(failure);
          }
          health.checkAvailable();
          results.set(i, getSession().executeAsync(statements.get(i)));
        }
      }
      return Lists.map(results, CompletableFuture::resultNow);
    } finally {
      streams.release(items.size());
    }
  }

  /** The wait is bounded: each holder releases its permits by its deadline, or in an outage. */
  private void acquireStreams(int count, Deadline deadline) {
    streams.acquireUninterruptibly(count);
    if (!health.isUp() || deadline.isExpired()) {
      streams.release(count);
      health.checkAvailable();
      throw health.wrapFailure(
          new TimeoutException("timed out behind " + MAX_IN_FLIGHT + " requests in flight"));
    }
  }

  private static @Nullable Throwable awaitFailure(CompletableFuture<?> result, Deadline deadline) {
    if (!deadline.await(result)) {
      return new TimeoutException("no response within " + REQUEST_TIMEOUT.toSeconds() + " s");
    }
    return result.isCompletedExceptionally() ? result.exceptionNow() : null;
  }

  /** Whether a probe's {@code failure} may be due to overload of a server that is connected. */
  public boolean mayBeBusy(CacheException failure) {
    return session != null && !(failure.getCause() instanceof NoNodeAvailableException);
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    replaceSession(null);
  }
}
