package dev.picket.internal.redis;

import dev.picket.RedisCredentialsSupplier;
import dev.picket.RedisCredentialsSupplier.Credentials;
import dev.picket.internal.config.CredentialsSource;
import dev.picket.internal.config.PasswordFile;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.TaskExecutor;
import dev.picket.internal.util.Throwables;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisAccessControlException;

/**
 * Reads a {@link CredentialsSource} for each new connection. The supplier runs on a thread of its
 * own, so that one that hangs blocks neither a heartbeat nor {@link #close}.
 */
final class RotatingCredentials implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(RotatingCredentials.class.getName());

  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  /** Applies until the first result, for which a supplier may have to initialize its client. */
  private static final Duration INITIAL_TIMEOUT = Duration.ofSeconds(5);

  /** A call continues after its timeout, until this many are running. */
  private static final int MAX_RUNNING_CALLS = 8;

  /** One call of the supplier. The connections that open before {@code deadline} share it. */
  private record Call(Future<Credentials> result, Deadline deadline) {}

  private final CredentialsSource source;
  private final RedisCredentialsSupplier supplier;
  private final TaskExecutor executor;
  private final Semaphore callPermits = new Semaphore(MAX_RUNNING_CALLS);
  private final List<Call> pendingCalls = new ArrayList<>();
  private volatile @Nullable Credentials lastCredentials;
  private boolean closed;

  /** Throws {@link CacheException} if {@code source} names nothing usable. */
  RotatingCredentials(CredentialsSource source, TaskExecutor executor) {
    this.source = source;
    this.executor = executor;
    supplier = source.createSupplier(executor.classLoader());
  }

  /** Returns the connection that {@code connector} opens with the current credentials. */
  AddressedConnection connect(Function<Credentials, AddressedConnection> connector) {
    if (startOrJoinCall() instanceof Call call && call.deadline.await(call.result)) {
      switch (call.result.state()) {
        case SUCCESS -> {
          return connector.apply(call.result.resultNow());
        }
        case FAILED ->
            throw new CredentialsUnavailableException(describeFailure(call.result.exceptionNow()));
        case RUNNING, CANCELLED -> {}
      }
    }
    // Without this, a supplier that always exceeds TIMEOUT would never yield a connection.
    if (lastCredentials instanceof Credentials previous) {
      try {
        return connector.apply(previous);
      } catch (JedisAccessControlException _) {
        // They have expired, so the timeout is the cause to report.
      }
    }
    throw new CredentialsUnavailableException(source.setting() + " timed out");
  }

  /** Returns null if no call can start. */
  private synchronized @Nullable Call startOrJoinCall() {
    if (closed) {
      throw new CredentialsUnavailableException("The cache manager is closed");
    }
    pendingCalls.removeIf(call -> call.result.isDone());
    if (!pendingCalls.isEmpty() && !pendingCalls.getLast().deadline.isExpired()) {
      return pendingCalls.getLast();
    }
    var task = new FutureTask<>(this::callSupplier);
    if (!executor.tryExecute(callPermits, task)) {
      cancelCalls();
      return null;
    }
    pendingCalls.add(
        new Call(task, Deadline.after(lastCredentials == null ? INITIAL_TIMEOUT : TIMEOUT)));
    return pendingCalls.getLast();
  }

  private Credentials callSupplier() throws Exception {
    if (!(supplier.getCredentials() instanceof Credentials credentials)) {
      throw new CredentialsUnavailableException(source.setting() + " returned null");
    }
    lastCredentials = credentials;
    return credentials;
  }

  /** Omits the message of the application's exception, which can contain a token. */
  private String describeFailure(Throwable failure) {
    if (source instanceof PasswordFile || failure instanceof CredentialsUnavailableException) {
      return Throwables.getMessage(failure);
    }
    String location =
        Arrays.stream(failure.getStackTrace()).findFirst().map(frame -> " at " + frame).orElse("");
    return "%s threw %s%s".formatted(source.setting(), failure.getClass().getName(), location);
  }

  private synchronized void cancelCalls() {
    pendingCalls.forEach(call -> call.result.cancel(true));
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      cancelCalls();
    }
    if (supplier instanceof AutoCloseable closeable) {
      // The supplier's close() can block on a lock that a hanging call holds.
      var task =
          new FutureTask<>(() -> {
            closeable.close();
            return closeable;
          });
      executor.execute(task);
      if (Deadline.after(TIMEOUT).await(task) && task.state() == Future.State.FAILED) {
        LOG.log(Level.WARNING, describeFailure(task.exceptionNow()));
      }
    }
  }
}
