package dev.picket.internal.util;

import io.micrometer.context.ContextSnapshotFactory;

/** Propagates thread-locals to another thread, if Micrometer's context propagation is present. */
public final class ContextPropagation {
  private static final String FACTORY_CLASS = "io.micrometer.context.ContextSnapshotFactory";
  private static final boolean AVAILABLE =
      Reflection.findClass(FACTORY_CLASS, ContextPropagation.class.getClassLoader()) != null;

  private ContextPropagation() {}

  /** Returns a task that runs {@code task} with the calling thread's registered thread-locals. */
  public static Runnable wrapTask(Runnable task) {
    return AVAILABLE ? Micrometer.wrapTask(task) : task;
  }

  /** A separate class, so that the library is linked only if it is present. */
  private static final class Micrometer {
    private static final ContextSnapshotFactory FACTORY = ContextSnapshotFactory.builder().build();

    static Runnable wrapTask(Runnable task) {
      return FACTORY.captureAll().wrap(task);
    }
  }
}
