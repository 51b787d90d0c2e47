package dev.picket.internal.util;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Runs the parts of one call. */
public final class Tasks {
  private Tasks() {}

  /**
   * Applies {@code action} to every item, to the last in this thread and to the others on {@code
   * executor}, and waits uninterruptibly for all. If any fail, it throws one of their exceptions.
   * That is an {@link InDoubtException} that covers all such failures, if there is one.
   */
  public static <T> void runForEach(List<T> items, Executor executor, Consumer<T> action) {
    if (items.size() == 1) {
      action.accept(items.getFirst());
      return;
    }
    List<CompletableFuture<?>> results = new ArrayList<>(items.size());
    for (T item : items) {
      boolean isLast = results.size() == items.size() - 1;
      results.add(
          CompletableFuture.runAsync(() -> action.accept(item), isLast ? Runnable::run : executor));
    }
    Throwable failure = null;
    for (CompletableFuture<?> result : results) {
      try {
        Throwables.joinOrRethrow(result);
      } catch (Throwable e) {
        failure = failure == null ? e : combineFailures(failure, e);
      }
    }
    if (failure != null) {
      throw Throwables.rethrow(failure);
    }
  }

  private static Throwable combineFailures(Throwable first, Throwable next) {
    if (!(next instanceof InDoubtException inDoubt)) {
      return first;
    }
    return first instanceof InDoubtException earlier
        ? new InDoubtException(earlier, inDoubt::awaitInvalidation)
        : next;
  }
}
