package dev.picket.internal.redis;

import redis.clients.jedis.exceptions.JedisException;

/** A source of credentials has failed or timed out. This is an outage, also at start-up. */
final class CredentialsUnavailableException extends JedisException {
  private static final long serialVersionUID = 1L;

  CredentialsUnavailableException(String message) {
    super(message);
  }
}
