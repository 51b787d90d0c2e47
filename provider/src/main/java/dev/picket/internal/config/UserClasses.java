package dev.picket.internal.config;

import javax.cache.CacheException;

/** Instantiates the classes that settings name. */
public final class UserClasses {
  private UserClasses() {}

  /** Creates an object of the class {@code name}, which is the value of {@code setting}. */
  public static <T> T instantiate(ClassLoader loader, String name, Class<T> type, String setting) {
    try {
      return Class.forName(name, false, loader).asSubclass(type).getConstructor().newInstance();
    } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
      throw new CacheException(
          ("%s names %s, which must be a public class that the cache manager's class loader finds,"
                  + " that implements %s, and that has a public constructor without parameters: %s")
              .formatted(setting, name, type.getName(), e.getCause() == null ? e : e.getCause()),
          e);
    }
  }
}
