package dev.picket.quarkus;

import dev.picket.spi.TagInvocation;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalTags;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import javax.cache.CacheManager;

/** The tags of the application's manager. Its client proxy defers opening that until a call. */
@ApplicationScoped
public class QuarkusTags {
  private final CacheManager manager;
  private final TransactionSource transactions;
  private final TransactionalTags tags;

  QuarkusTags(CacheManager manager) {
    this.manager = manager;
    transactions = TransactionObserver.findSource();
    tags = new TransactionalTags(manager, transactions);
  }

  public CacheManager getManager() {
    return manager;
  }

  public TransactionSource getTransactions() {
    return transactions;
  }

  public TagInvocation beginInvocation() {
    return tags.beginInvocation();
  }

  /** Each subscription is a new invalidation, in the subscribing thread's transaction. */
  public Uni<Void> invalidate(List<String> names) {
    return Uni.createFrom()
        .deferred(() -> {
          TagInvocation invocation = beginInvocation();
          return new CallerContext(manager).startWrite(() -> invocation.invalidate(names));
        });
  }
}
