package dev.picket.spring;

import dev.picket.EntryOptions;
import dev.picket.MethodCache.Read;
import dev.picket.spi.TransactionalCache;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.jcache.JCacheCache;
import org.springframework.cache.support.SimpleValueWrapper;

/**
 * Adapts a Picket cache to Spring. It overrides every operation of {@link JCacheCache}, and extends
 * it only because Boot's metrics detect a JCache by that type.
 */
sealed class SpringCache extends JCacheCache permits SpringCache.CacheableView, InvocationView {
  /** Computes the options of a call's entry. Null means that the call must store nothing. */
  interface OptionsSupplier {
    OptionsSupplier DEFAULTS = EntryOptions::defaults;

    @Nullable EntryOptions getOptions();
  }

  final PicketCacheManager owner;
  final TransactionalCache delegate;
  final OptionsSupplier options;

  SpringCache(PicketCacheManager owner, TransactionalCache delegate) {
    super(delegate.getNativeCache());
    this.owner = owner;
    this.delegate = delegate;
    options = OptionsSupplier.DEFAULTS;
  }

  /** Creates a view of {@code original} for one call. */
  SpringCache(SpringCache original, OptionsSupplier options) {
    super(original.getNativeCache());
    owner = original.owner;
    delegate = original.delegate;
    this.options = options;
  }

  /** Returns null if the call is uncached. */
  final @Nullable Read read(Object key) {
    return options.getOptions() instanceof EntryOptions entryOptions
        ? delegate.read(key, entryOptions)
        : null;
  }

  /** As {@link #read}. It never blocks, and a hit in memory is complete on return. */
  final CompletableFuture<? extends @Nullable Read> readNonBlocking(Object key) {
    return options.getOptions() instanceof EntryOptions entryOptions
        ? delegate.readNonBlocking(key, entryOptions)
        : CompletableFuture.<@Nullable Read>completedFuture(null);
  }

  static @Nullable ValueWrapper wrapHit(@Nullable Read read) {
    return read != null && read.isHit() ? new SimpleValueWrapper(read.result()) : null;
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    return wrapHit(delegate.read(key));
  }

  @Override
  protected @Nullable Object lookup(Object key) {
    return delegate.read(key).result();
  }

  @Override
  @SuppressWarnings("unchecked") // The caller knows what its method returns.
  public <T> @Nullable T get(Object key, Callable<T> loader) {
    try {
      return options.getOptions() instanceof EntryOptions entryOptions
          ? (T) delegate.call(key, () -> load(key, loader), entryOptions)
          : (T) load(key, loader);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new ValueRetrievalException(key, loader, e);
    }
  }

  /** Spring distinguishes the method's exceptions from the cache's by this wrapper. */
  private static Object load(Object key, Callable<?> loader) {
    try {
      return loader.call();
    } catch (Exception e) {
      throw new ValueRetrievalException(key, loader, e);
    }
  }

  @Override
  public @Nullable CompletableFuture<?> retrieve(Object key) {
    return owner.wouldBlockEventLoop()
        ? readNonBlocking(key).<@Nullable Object>thenApply(SpringCache::wrapHit)
        : CompletableFuture.<@Nullable Object>completedFuture(get(key));
  }

  @Override
  @SuppressWarnings("unchecked") // The caller knows what its method returns.
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
    if (!(options.getOptions() instanceof EntryOptions entryOptions)) {
      return loader.get();
    }
    return (CompletableFuture<T>)
        (EventLoops.isCurrentThread()
            ? delegate.callNonBlocking(key, loader, entryOptions)
            : delegate.callAsync(key, loader, entryOptions));
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    delegate.put(key, fromStoreValue(value));
  }

  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    return wrapHit(delegate.putIfAbsent(key, fromStoreValue(value)));
  }

  @Override
  public void evict(Object key) {
    delegate.evict(key);
  }

  /** Returns false, which in Spring's contract also means that presence is unknown. */
  @Override
  public boolean evictIfPresent(Object key) {
    evict(key);
    return false;
  }

  @Override
  public void clear() {
    delegate.clear();
  }

  @Override
  public boolean invalidate() {
    clear();
    return false;
  }

  /** The cache for one call of a synchronous {@code @Cacheable} method: its put fills its miss. */
  static final class CacheableView extends SpringCache {
    private @Nullable Read read;

    CacheableView(SpringCache original, OptionsSupplier options) {
      super(original, options);
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
      read = read(key);
      return wrapHit(read);
    }

    @Override
    public void put(Object key, @Nullable Object value) {
      if (read != null) {
        read.fill(value);
      }
    }
  }
}
