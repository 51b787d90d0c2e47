package dev.picket.cdi;

import dev.picket.spi.CommitHooks;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A put or removal that begins before an annotated method, and is applied after it. */
interface DeferredWrite {
  /** Runs on any thread. A removal ignores {@code value}. */
  void apply(@Nullable Object value);

  /** Runs the annotated method. A caller of this must also call {@link #close}. */
  default @Nullable Object runMethod(Callable<@Nullable Object> method) throws Exception {
    return method.call();
  }

  /** Ends what {@link #runMethod} has begun, whether or not the write was applied. */
  default void close() {}

  /** A callee of the method may commit before {@code write} is applied. {@code hook} runs first. */
  record WithCommitHook(DeferredWrite write, Runnable hook, Runnable closer)
      implements DeferredWrite {
    @Override
    public void apply(@Nullable Object value) {
      write.apply(value);
    }

    @Override
    public @Nullable Object runMethod(Callable<@Nullable Object> method) throws Exception {
      return new CommitHooks(hook).<@Nullable Object, Exception>call(method::call);
    }

    @Override
    public void close() {
      closer.run();
    }
  }
}
