package dev.picket.internal.util;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Closes users' loaders, writers, listeners and policies. */
public final class Closeables {
  private static final System.Logger LOG = System.getLogger(Closeables.class.getName());

  private Closeables() {}

  /** Closes {@code object} if it is {@link AutoCloseable}. A failure is logged, not thrown. */
  public static void closeIfCloseable(@Nullable Object object) {
    if (object instanceof AutoCloseable closeable) {
      try {
        closeable.close();
      } catch (Exception e) {
        LOG.log(Level.WARNING, "Could not close a " + object.getClass().getName(), e);
      }
    }
  }
}
