package dev.picket.spring;

import dev.picket.PicketManager;
import dev.picket.Status;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalCache;
import dev.picket.spi.TransactionalTags;
import java.util.Collection;
import java.util.function.Function;
import java.util.stream.StreamSupport;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import org.springframework.cache.Cache;
import org.springframework.cache.transaction.AbstractTransactionSupportingCacheManager;
import org.springframework.util.ClassUtils;

/**
 * Spring's view of a Picket manager. It creates a cache when its name is first used. Its caches
 * always follow Spring's transactions, so {@link #setTransactionAware} has no effect.
 */
public final class PicketCacheManager extends AbstractTransactionSupportingCacheManager {
  static final boolean TRANSACTIONS_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.transaction.TransactionExecutionListener",
          PicketCacheManager.class.getClassLoader());

  final TransactionSource transactions;
  final TransactionalTags tags;
  final CacheManager manager;
  private final boolean shared;
  private final Function<String, Configuration<?, ?>> configurations;

  /**
   * Wraps a manager, which the caller closes.
   *
   * @param defaults the configuration of the caches that this creates
   */
  public PicketCacheManager(CacheManager manager, Configuration<?, ?> defaults) {
    this(manager, (String _) -> defaults);
  }

  PicketCacheManager(CacheManager manager, Function<String, Configuration<?, ?>> configurations) {
    this.manager = manager;
    this.configurations = configurations;
    transactions = TRANSACTIONS_PRESENT ? new SpringTransactions(manager) : TransactionSource.NONE;
    tags = new TransactionalTags(manager, transactions);
    shared = manager.unwrap(PicketManager.class).status() instanceof Status.Shared;
  }

  /**
   * Whether an operation would block an event loop. That includes one on a local cache of a shared
   * manager, whose tags are in Redis.
   */
  boolean wouldBlockEventLoop() {
    return shared && EventLoops.isCurrentThread();
  }

  @Override
  protected Collection<Cache> loadCaches() {
    return StreamSupport.stream(manager.getCacheNames().spliterator(), false)
        .map(this::getMissingCache)
        .toList();
  }

  @Override
  protected Cache getMissingCache(String name) {
    return new SpringCache(this, openCache(name));
  }

  @Override
  protected Cache decorateCache(Cache cache) {
    return cache;
  }

  TransactionalCache openCache(String name) {
    return TransactionalCache.open(manager, name, configurations.apply(name), transactions);
  }
}
