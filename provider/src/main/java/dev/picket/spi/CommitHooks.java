package dev.picket.spi;

import org.jspecify.annotations.Nullable;

/** A hook that runs once, before a transaction commits inside a method, and the enclosing hooks. */
public final class CommitHooks {
  private static final ScopedValue<CommitHooks> INNERMOST = ScopedValue.newInstance();

  private final @Nullable CommitHooks outer = getInnermost();
  private final Runnable hook;
  private boolean hasRun;

  /** Adds {@code hook} to the hooks that are bound on this thread. */
  public CommitHooks(Runnable hook) {
    this.hook = hook;
  }

  /** Calls {@code method} with these hooks bound. Any thread may call it. */
  public <T extends @Nullable Object, X extends Throwable> T call(
      ScopedValue.CallableOp<T, X> method) throws X {
    return ScopedValue.where(INNERMOST, this).call(method);
  }

  /** Runs the hooks that are bound on this thread, innermost first. Call it before a commit. */
  public static void runHooks() {
    for (CommitHooks hooks = getInnermost(); hooks != null; hooks = hooks.outer) {
      if (!hooks.hasRun) {
        hooks.hasRun = true;
        hooks.hook.run();
      }
    }
  }

  private static @Nullable CommitHooks getInnermost() {
    return INNERMOST.isBound() ? INNERMOST.get() : null;
  }
}
