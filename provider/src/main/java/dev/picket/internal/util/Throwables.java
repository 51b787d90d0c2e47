package dev.picket.internal.util;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Rethrows exceptions unchanged, and inspects their causes. */
public final class Throwables {
  /** Bounds the traversal, since causes and suppressed exceptions can form a cycle. */
  private static final int MAX_CAUSES = 64;

  private Throwables() {}

  /** Throws {@code failure} unwrapped, even if it is a checked exception. Never returns. */
  @SuppressWarnings("unchecked")
  public static <T extends Throwable> RuntimeException rethrow(Throwable failure) throws T {
    throw (T) failure;
  }

  /** Waits uninterruptibly for {@code stage}, and returns its result or rethrows its failure. */
  public static <T extends @Nullable Object> T joinOrRethrow(CompletionStage<T> stage) {
    try {
      return stage.toCompletableFuture().join();
    } catch (CompletionException e) {
      throw rethrow(requireNonNullElse(e.getCause(), e));
    }
  }

  /** Returns {@code failure}, its causes and their suppressed exceptions, breadth-first. */
  static List<Throwable> getCauses(Throwable failure) {
    List<Throwable> causes = new ArrayList<>(List.of(failure));
    for (int i = 0; i < causes.size() && causes.size() < MAX_CAUSES; i++) {
      causes.addAll(List.of(causes.get(i).getSuppressed()));
      if (causes.get(i).getCause() instanceof Throwable cause) {
        causes.add(cause);
      }
    }
    return causes;
  }

  /** Whether {@code failure}, a cause or a suppressed exception is an instance of {@code type}. */
  public static boolean hasCause(Throwable failure, Class<? extends Throwable> type) {
    return getCauses(failure).stream().anyMatch(type::isInstance);
  }

  /** Returns the message of {@code failure}, with its root cause's unless it contains that. */
  public static String describeFailure(Throwable failure) {
    String message = getMessage(failure);
    String rootMessage = getMessage(getCauses(failure).getLast());
    return message.contains(rootMessage) ? message : message + " (" + rootMessage + ")";
  }

  /** Returns the message of {@code failure}, or its simple class name if the message is null. */
  public static String getMessage(Throwable failure) {
    return requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
  }
}
