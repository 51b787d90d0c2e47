package dev.picket.spi;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tag invalidations of one call of an annotated method, under the rules of a {@link
 * CacheInvocation}. Any thread that may block can use it.
 */
public final class TagInvocation implements AutoCloseable {
  private final TransactionalTags tags;
  private final InvocationScope scope;

  TagInvocation(TransactionalTags tags, @Nullable CacheTransaction transaction) {
    this.tags = tags;
    scope = new InvocationScope(transaction);
  }

  /** Invalidates {@code names} until {@link #close}. Call it before the method. */
  public void invalidateUntilClosed(Collection<String> names) {
    List<String> copy = List.copyOf(names);
    scope.invalidateUntilClosed(owner -> tags.invalidate(owner, copy));
  }

  /** As {@link TransactionalTags#invalidate}, in this invocation's transaction. */
  public void invalidate(Collection<String> names) {
    tags.invalidate(scope.transaction, names);
  }

  /** Whether the caller was in a transaction that is still active. */
  public boolean isInTransaction() {
    return scope.isInTransaction();
  }

  /** Ends the invalidations, also after the method has thrown. Later calls do nothing. */
  @Override
  public void close() {
    scope.close();
  }
}
