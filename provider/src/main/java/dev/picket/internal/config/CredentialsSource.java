package dev.picket.internal.config;

import dev.picket.RedisCredentialsSupplier;
import java.lang.reflect.InvocationTargetException;
import javax.cache.CacheException;

/** A source of Redis credentials that is read for each connection. */
public sealed interface CredentialsSource permits PasswordFile, CredentialsSource.SupplierClass {
  /** Returns the full name of the setting that names this source. */
  String setting();

  /** Throws {@link CacheException} if the setting names nothing usable. */
  RedisCredentialsSupplier createSupplier(ClassLoader loader);

  /** The application's own supplier. */
  record SupplierClass(String setting, String className) implements CredentialsSource {
    @Override
    public RedisCredentialsSupplier createSupplier(ClassLoader loader) {
      try {
        return UserClasses.instantiate(loader, className, RedisCredentialsSupplier.class, setting);
      } catch (CacheException e) {
        if (e.getCause() instanceof Throwable wrapper
            && (wrapper instanceof InvocationTargetException
                || wrapper instanceof ExceptionInInitializerError)
            && wrapper.getCause() instanceof Throwable thrown) {
          // Its message and its causes may contain a token.
          var failure =
              new CacheException(
                  "%s names %s, whose initialization threw %s"
                      .formatted(setting, className, thrown.getClass().getName()));
          failure.setStackTrace(thrown.getStackTrace());
          throw failure;
        }
        throw e;
      }
    }
  }
}
