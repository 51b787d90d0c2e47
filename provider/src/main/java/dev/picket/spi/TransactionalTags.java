package dev.picket.spi;

import dev.picket.EntryOptions;
import dev.picket.internal.jcache.CacheManagerImpl;
import dev.picket.internal.jcache.TagInvalidator;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/**
 * Invalidates a manager's tags, in or outside the calling thread's transaction, as a {@link
 * TransactionalCache} evicts keys. An outage fails no call. A tag that is not {@linkplain
 * EntryOptions#isValidTag valid} is ignored, since no entry can have it.
 */
public final class TransactionalTags {
  private final TagInvalidator invalidator;
  private final TransactionSource transactions;

  public TransactionalTags(CacheManager manager, TransactionSource transactions) {
    invalidator = manager.unwrap(CacheManagerImpl.class).getTagInvalidator();
    this.transactions = transactions;
  }

  /**
   * Invalidates {@code tags}. In a transaction, no entry is stored with them until it completes.
   */
  public void invalidate(Collection<String> tags) {
    invalidate(transactions.getCurrentTransaction(), tags);
  }

  void invalidate(@Nullable CacheTransaction owner, Collection<String> tags) {
    Set<String> valid = tags.stream().filter(EntryOptions::isValidTag).collect(Collectors.toSet());
    if (!valid.isEmpty() && (owner == null || !owner.recordTags(invalidator, valid))) {
      invalidator.invalidate(valid);
    }
  }

  /** Begins the invalidations of an annotated method, before it runs. It never blocks. */
  public TagInvocation beginInvocation() {
    return new TagInvocation(this, transactions.getResultTransaction());
  }

  /** As {@link #beginInvocation()}, in a transaction that belongs to no thread: a reactive one. */
  public TagInvocation beginInvocation(CacheTransaction transaction) {
    return new TagInvocation(this, transaction);
  }
}
