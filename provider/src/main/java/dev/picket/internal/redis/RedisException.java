package dev.picket.internal.redis;

import dev.picket.internal.util.Throwables;
import java.net.SocketTimeoutException;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/** A connection failure or an error reply. It keeps Jedis's types out of other packages. */
public final class RedisException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final JedisException failure;

  RedisException(JedisException failure) {
    super(Throwables.getMessage(failure), failure);
    this.failure = failure;
  }

  /** Whether an immediate retry may succeed, as after a closed connection or an expired login. */
  public boolean isTransient() {
    return failure instanceof JedisAccessControlException
        || (failure instanceof JedisConnectionException
            && !(failure.getCause() instanceof SocketTimeoutException));
  }

  public boolean isOutOfMemory() {
    return Throwables.getMessage(failure).startsWith("OOM");
  }

  /** Whether the server lacks the script's source, as it does after a restart or a failover. */
  public boolean isUnknownScript() {
    return failure instanceof JedisNoScriptException;
  }

  /** Whether the command did not run because its slot has moved to another node, or is moving. */
  public boolean isRedirection() {
    return failure instanceof JedisRedirectionException
        || Throwables.getMessage(failure).startsWith("TRYAGAIN");
  }

  /** Whether the namespace is in use in another mode, or with another partition count. */
  public boolean isLayoutMismatch() {
    return Throwables.getMessage(failure).matches("(?s)WRONG(?:MODE|PARTITIONS) .*");
  }
}
