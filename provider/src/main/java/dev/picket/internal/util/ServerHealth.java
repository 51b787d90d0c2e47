package dev.picket.internal.util;

import dev.picket.CacheUnavailableException;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A server's availability according to its probes. Logs each transition; lets calls fail fast. */
public final class ServerHealth {
  private static final System.Logger LOG = System.getLogger(ServerHealth.class.getName());

  private final String serverName;
  private final Set<Class<?>> loggedCauseTypes = new HashSet<>();
  private volatile @Nullable String failureReason;

  /** {@code serverName} appears in messages, so it must not contain a password. */
  public ServerHealth(String serverName) {
    this.serverName = serverName;
  }

  public boolean isUp() {
    return failureReason == null;
  }

  public synchronized void markUp() {
    if (failureReason != null) {
      failureReason = null;
      loggedCauseTypes.clear();
      LOG.log(Level.INFO, serverName + " is available again");
    }
  }

  /** Logs each root cause type once per outage: a crash may be followed by a rejected login. */
  public synchronized void markDown(Throwable cause) {
    failureReason = Throwables.describeFailure(cause);
    if (loggedCauseTypes.add(Throwables.getCauses(cause).getLast().getClass())) {
      LOG.log(
          Level.WARNING,
          "%s is unavailable: %s. Reads fall back and writes throw until it recovers"
              .formatted(serverName, failureReason));
    }
  }

  /** Returns why the server is unavailable, or null. */
  public @Nullable String getFailureReason() {
    return failureReason;
  }

  /** Throws {@link CacheUnavailableException} if the server is marked as down. */
  public void checkAvailable() {
    String reason = failureReason;
    if (reason != null) {
      throw new CacheUnavailableException(serverName + " is unavailable: " + reason);
    }
  }

  /** Returns the exception for one failed call, without marking the server as down. */
  public CacheUnavailableException wrapFailure(Throwable cause) {
    return new CacheUnavailableException(
        serverName + " failed: " + Throwables.describeFailure(cause), cause);
  }
}
