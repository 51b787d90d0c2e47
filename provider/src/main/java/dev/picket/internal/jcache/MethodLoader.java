package dev.picket.internal.jcache;

import dev.picket.internal.util.Throwables;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** The loader of one method call. It retains the result, in case the cache rejects it. */
final class MethodLoader implements Function<Object, @Nullable Object> {

  /** Distinguishes a {@link CacheException} of the method from the cache's own. */
  static final class MethodFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    MethodFailure(CacheException cause) {
      super(cause);
    }
  }

  /** Ends a load without a value, also for the callers that wait for it. */
  static final class NotStorable extends RuntimeException {
    private static final long serialVersionUID = 1;

    NotStorable() {
      super(
          "The result may hold uncommitted or outdated data, and is not stored",
          null,
          /* enableSuppression= */ false,
          /* writableStackTrace= */ false);
    }
  }

  private final Callable<Object> method;
  private final BooleanSupplier isStorable;
  private @Nullable Object result;

  MethodLoader(Callable<Object> method, BooleanSupplier isStorable) {
    this.method = method;
    this.isStorable = isStorable;
  }

  @Override
  public Object apply(Object key) {
    try {
      result = method.call();
    } catch (CacheException e) {
      throw new MethodFailure(e);
    } catch (Exception e) {
      throw Throwables.rethrow(e);
    }
    if (!isStorable.getAsBoolean()) {
      throw new NotStorable();
    }
    return result;
  }

  /** Returns the method's result, or null if this loader has not run it to completion. */
  @Nullable Object getResult() {
    return result;
  }
}
