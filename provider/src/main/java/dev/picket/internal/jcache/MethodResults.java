package dev.picket.internal.jcache;

import static java.util.Objects.requireNonNullElse;

import dev.picket.MethodCache;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Throwables;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Converts between cached methods' results, which may be null, and cache values. */
public final class MethodResults {
  /** A read that found {@code result}. */
  record Hit(@Nullable Object result) implements MethodCache.Read {
    @Override
    public boolean isHit() {
      return true;
    }

    @Override
    public void fill(@Nullable Object result) {}
  }

  /** A read that found no entry. */
  @FunctionalInterface
  public interface Miss extends MethodCache.Read {
    /** A miss whose result is not stored. */
    Miss UNCACHED = _ -> {};

    @Override
    default boolean isHit() {
      return false;
    }

    @Override
    default @Nullable Object result() {
      return null;
    }
  }

  private MethodResults() {}

  static Object toValue(@Nullable Object result) {
    return requireNonNullElse(result, Methods.Null.RESULT);
  }

  static @Nullable Object toResult(Object value) {
    return value instanceof Methods.Null ? null : value;
  }

  /** The inverse of {@link MethodCacheImpl#admitResult}. */
  public static MethodCache.Read toHit(Value value) {
    return new Hit(toResult(ValueConverter.toUserValue(value.storedValue())));
  }

  /** Waits interruptibly for {@code stage}, and returns its result or rethrows its failure. */
  public static @Nullable Object awaitResult(CompletionStage<? extends @Nullable Object> stage)
      throws InterruptedException {
    try {
      return stage.toCompletableFuture().get();
    } catch (ExecutionException e) {
      throw Throwables.rethrow(requireNonNullElse(e.getCause(), e));
    }
  }
}
