package dev.picket;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Supplies Redis credentials that rotate, such as the tokens of a managed service.
 *
 * <p>Name the class in {@code picket.redis.credentials-supplier} or {@code
 * picket.redis.sentinel-credentials-supplier}. It needs a public constructor without parameters,
 * and one instance serves all threads of a manager. If it implements {@link AutoCloseable}, it is
 * closed with the manager.
 */
@FunctionalInterface
public interface RedisCredentialsSupplier {
  /**
   * Returns the credentials for a new connection. During an outage Picket calls this several times
   * a second, so cache a token until shortly before it expires.
   *
   * @throws Exception if there are none at present. The connection fails, and Picket retries
   */
  Credentials getCredentials() throws Exception;

  /**
   * The arguments of Redis's {@code AUTH} command.
   *
   * @param user null for the user in {@code picket.redis.url}, or a sentinel's default user
   * @param password a password or a token
   */
  record Credentials(@Nullable String user, String password) {
    /** Rejects a null {@code password}. */
    public Credentials {
      requireNonNull(password, "password");
    }

    /** Omits the password. */
    @Override
    public String toString() {
      return "Credentials[user=" + user + "]";
    }
  }
}
