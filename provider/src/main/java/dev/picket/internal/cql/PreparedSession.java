package dev.picket.internal.cql;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.auth.AuthenticationException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import dev.picket.CacheUnavailableException;
import dev.picket.internal.config.ScyllaSettings;
import dev.picket.internal.cql.compat.ShutdownBarrier;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Throwables;
import dev.picket.internal.util.TlsErrors;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import javax.cache.CacheException;
import javax.net.ssl.SSLContext;

/** A driver session with a validated schema and all statements prepared. */
final class PreparedSession implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  /** A blank namespace is invalid, so {@link #checkPermissions} affects no real row. */
  private static final String NO_NAMESPACE = " ";

  /** A statement for each permission on each table, with its values. */
  static final Map<CqlStatement, List<Object>> PERMISSION_PROBES =
      Map.of(
          CqlStatement.READ, List.of(NO_NAMESPACE, "", 0, ByteBuffer.allocate(1)),
          CqlStatement.DELETE, List.of(1L, NO_NAMESPACE, "", 0, ByteBuffer.allocate(1)),
          CqlStatement.READ_CONTROL, List.of(NO_NAMESPACE),
          CqlStatement.DELETE_CONTROL, List.of(1L, NO_NAMESPACE, "", ""));

  private final CqlSession session;
  private final ShutdownBarrier shutdownBarrier = new ShutdownBarrier();
  private final Map<CqlStatement, PreparedStatement> statements = new EnumMap<>(CqlStatement.class);

  private PreparedSession(ScyllaSettings settings) {
    session = SessionFactory.openSession(settings, shutdownBarrier);
    try {
      var schema = new SchemaInitializer(session, settings);
      schema.createSchemaIfAbsent();
      for (CqlStatement cql : CqlStatement.values()) {
        statements.put(cql, schema.prepareStatement(cql));
      }
      checkPermissions();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Connects and creates the schema. Throws as {@link CqlClient#start} does. */
  static PreparedSession open(ScyllaSettings settings) {
    try {
      return new PreparedSession(settings);
    } catch (RuntimeException e) {
      throw e instanceof CacheException translated ? translated : translateFailure(e, settings);
    }
  }

  /** Throws {@link CacheException} if a contact point rejects the TLS handshake. */
  static void checkHandshakes(ScyllaSettings settings) {
    if (settings.tls() instanceof SSLContext tls) {
      for (var address : settings.contactPoints()) {
        if (TlsErrors.probeRejection(tls, address.host(), address.port()).orElse(null)
            instanceof Exception rejection) {
          throw translateFailure(rejection, settings);
        }
      }
    }
  }

  static CacheException translateFailure(Exception failure, ScyllaSettings settings) {
    String hint;
    if (Throwables.hasCause(failure, AuthenticationException.class)) {
      hint = "Check picket.scylla.username and picket.scylla.password";
    } else if (TlsErrors.isRejection(failure)) {
      hint = "Check picket.scylla.tls.*, and that each node's certificate names its address";
    } else if (failure instanceof UnauthorizedException) {
      hint = "Create the schema beforehand, and grant SELECT and MODIFY on its keyspace";
    } else if (failure instanceof QueryValidationException) {
      hint = "Check picket.scylla.*, and that the tables match the documented schema";
    } else if (failure instanceof DriverException) {
      return new CacheUnavailableException(Throwables.describeFailure(failure), failure);
    } else {
      hint = "Check picket.scylla.driver and picket.scylla.local-datacenter";
    }
    return new CacheException(
        "Cannot use %s: %s. %s".formatted(settings, Throwables.describeFailure(failure), hint),
        failure);
  }

  /** A server checks permissions only when a statement is executed. */
  private void checkPermissions() {

    var deadline = Deadline.after(TIMEOUT);
    List<BoundStatement> probes =
        PERMISSION_PROBES.entrySet().stream()
            .map(probe -> bind(probe.getKey(), probe.getValue().toArray()))
            .toList();
    for (CompletableFuture<?> result : Lists.map(probes, this::executeAsync)) {
      if (deadline.await(result)
          && result.isCompletedExceptionally()
          && result.exceptionNow() instanceof UnauthorizedException rejection) {
        throw rejection;
      }
    }
  }

  /** Sets the consistency level per statement, so that no driver setting can lower it. */
  BoundStatement bind(CqlStatement cql, Object... values) {
    return Objects.requireNonNull(statements.get(cql))
        .bind(values)
        .setConsistencyLevel(ConsistencyLevel.LOCAL_QUORUM);
  }

  CompletableFuture<AsyncResultSet> executeAsync(BoundStatement statement) {
    return session.executeAsync(statement).toCompletableFuture();
  }

  @Override
  public void close() {
    Deadline.after(TIMEOUT).await(shutdownBarrier.closeSession(session));
  }
}
