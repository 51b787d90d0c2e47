package dev.picket.cdi;

import static java.util.Objects.requireNonNull;

import dev.picket.EntryOptions;
import dev.picket.MethodCache;
import dev.picket.spi.CacheInvocation;
import dev.picket.spi.TagTemplates;
import dev.picket.spi.TransactionSource;
import dev.picket.spi.TransactionalCache;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/** Maps JCache's annotations to a {@link TransactionalCache}. Keep one for each cache. */
final class PicketCacheAdapter implements CacheAdapter {
  /** Ends a load without storing anything, also for the callers that share it. */
  private static final class NullResult extends RuntimeException {
    private static final long serialVersionUID = 1;

    NullResult() {
      super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    }
  }

  private final TransactionalCache cache;
  private final TransactionSource transactions;
  private final MethodCompletion completion;

  /** Supplies the options of a call's entry, or null if the call must store nothing. */
  private final Supplier<@Nullable EntryOptions> options;

  private final boolean isReadThrough;
  private final boolean isWriteThrough;

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  PicketCacheAdapter(
      Cache<Object, Object> nativeCache,
      TransactionSource transactions,
      MethodCompletion completion) {
    this.transactions = transactions;
    this.completion = completion;
    options = EntryOptions::defaults;
    cache = new TransactionalCache(nativeCache.unwrap(MethodCache.class), transactions);
    var configuration = nativeCache.getConfiguration(CompleteConfiguration.class);
    isReadThrough = configuration.isReadThrough();
    isWriteThrough = configuration.isWriteThrough();
  }

  private PicketCacheAdapter(
      PicketCacheAdapter original, Supplier<@Nullable EntryOptions> options) {
    this.options = options;
    cache = original.cache;
    transactions = original.transactions;
    completion = original.completion;
    isReadThrough = original.isReadThrough;
    isWriteThrough = original.isWriteThrough;
  }

  /** Returns a view for one call, which stores its entries with {@code tags}. */
  PicketCacheAdapter withTags(TagTemplates tags, InvocationContext call) {
    if (isReadThrough) {
      throw tags.getAnnotation()
          .createError(
              "has no effect on the entries that the read-through cache '%s' loads"
                  .formatted(getCache().getName()));
    }
    return new PicketCacheAdapter(
        this,
        // A write-through put has to reach the writer, so invalid tags throw instead.
        isWriteThrough
            ? () -> EntryOptions.defaults().withTags(tags.expandTags(call.getParameters()))
            : () -> tags.createOptions(call.getParameters()));
  }

  /** If false, a miss must use JCache's {@code get} and {@code put}, for the loader or writer. */
  boolean isCacheAside() {
    return !isReadThrough && !isWriteThrough;
  }

  @Override
  public Cache<Object, Object> getCache() {
    return cache.getNativeCache();
  }

  @Override
  public @Nullable Object get(Object key) {
    return isReadThrough ? cache.readThrough(key) : cache.read(key).result();
  }

  /** As {@link TransactionalCache#call}, but a null result is not stored. */
  @Nullable Object call(Object key, Callable<@Nullable Object> method) throws Exception {
    if (cache.peek(key) instanceof MethodCache.Read hit) {
      return hit.result();
    }
    if (!(options.get() instanceof EntryOptions entryOptions)) {
      return method.call();
    }
    var returnedNull = new AtomicBoolean();
    try {
      Object result = cache.call(key, () -> rejectNull(method.call(), returnedNull), entryOptions);
      return returnedNull.get() ? null : result;
    } catch (NullResult _) {
      return null;
    } finally {
      evictIfRefreshedToNull(key, returnedNull);
    }
  }

  /** As {@link #call}, for a method that returns a {@link CompletionStage}. */
  CompletableFuture<@Nullable Object> callAsync(Object key, Callable<@Nullable Object> method)
      throws Exception {
    if (cache.peek(key) instanceof MethodCache.Read hit) {
      return CompletableFuture.<@Nullable Object>completedFuture(hit.result());
    }
    if (!(options.get() instanceof EntryOptions entryOptions)) {
      return MethodCompletion.toFuture(method.call()).<@Nullable Object>thenApply(result -> result);
    }
    var returnedNull = new AtomicBoolean();
    var thrown = new AtomicReference<Exception>();
    CompletableFuture<@Nullable Object> load =
        cache.callAsync(
            key,
            () -> {
              try {
                return MethodCompletion.toFuture(method.call())
                    .thenApply(result -> rejectNull(result, returnedNull));
              } catch (Exception e) {
                thrown.set(e);
                return CompletableFuture.failedFuture(e);
              }
            },
            entryOptions);
    if (thrown.get() instanceof Exception e) {
      // In a failed future it would not roll back the enclosing transaction.
      throw e;
    }
    return completion
        .whenComplete(load, (_, _) -> evictIfRefreshedToNull(key, returnedNull))
        .handle((_, failure) ->
            returnedNull.get() || MethodCompletion.unwrap(failure) instanceof NullResult)
        .<@Nullable Object>thenCompose(
            isNull -> isNull ? CompletableFuture.<@Nullable Object>completedFuture(null) : load);
  }

  private static Object rejectNull(@Nullable Object result, AtomicBoolean returnedNull) {
    if (result == null) {
      returnedNull.set(true);
      throw new NullResult();
    }
    return result;
  }

  /** To the cache, a {@link NullResult} is a failed refresh, which leaves the old entry. */
  private void evictIfRefreshedToNull(Object key, AtomicBoolean returnedNull) {
    try {
      if (returnedNull.get() && getCache().containsKey(key)) {
        cache.evict(key);
      }
    } catch (CacheEntryListenerException e) {
      throw e;
    } catch (CacheException _) {
      // The cache rejects the key, and so has no entry for it.
    }
  }

  @Override
  public DeferredWrite beginPut(Object key) {
    EntryOptions entryOptions = options.get();
    if (isWriteThrough) {
      // Never an eviction, which would make the writer delete from the source.
      return value -> {
        if (value != null) {
          cache.put(key, value, requireNonNull(entryOptions));
        }
      };
    }
    CacheInvocation invocation = cache.beginInvocation();
    return createWrite(
        invocation,
        () -> invocation.blockUntilClosed(key),
        value -> {
          if (value == null || entryOptions == null) {
            invocation.evict(key);
          } else {
            invocation.put(key, value, entryOptions);
          }
        });
  }

  @Override
  public @Nullable Object putAndRun(
      Object key, @Nullable Object value, Callable<@Nullable Object> method) throws Exception {
    BooleanSupplier hasRolledBack = transactions.trackRollbacks();
    try {
      return CacheAdapter.super.putAndRun(key, value, method);
    } finally {
      if (hasRolledBack.getAsBoolean() && !isWriteThrough) {
        cache.evict(key);
      }
    }
  }

  @Override
  public DeferredWrite beginRemove(Object key) {
    CacheInvocation invocation = cache.beginInvocation();
    return createWrite(
        invocation, () -> invocation.blockUntilClosed(key), _ -> invocation.evict(key));
  }

  @Override
  public @Nullable Object removeAndRun(Object key, Callable<@Nullable Object> method)
      throws Exception {
    try (CacheInvocation invocation = cache.beginInvocation()) {
      invocation.evictUntilClosed(key);
      return invocation.<@Nullable Object>proceed(method);
    }
  }

  @Override
  public DeferredWrite beginRemoveAll() {
    CacheInvocation invocation = cache.beginInvocation();
    boolean isInTransaction = transactions.getCurrentTransaction() != null;
    Runnable block =
        () -> {
          tryRemoveAll();
          invocation.clearUntilClosed();
        };
    return createWrite(
        invocation,
        block,
        _ -> {
          boolean removed = false;
          try {
            removed = tryRemoveAll();
          } finally {
            if (isInTransaction || !removed) {
              invocation.clear();
            }
          }
        });
  }

  @Override
  public @Nullable Object removeAllAndRun(Callable<@Nullable Object> method) throws Exception {
    tryRemoveAll();
    try (CacheInvocation invocation = cache.beginInvocation()) {
      invocation.clearUntilClosed();
      return invocation.<@Nullable Object>proceed(method);
    }
  }

  /** {@code block} runs before a commit. In a write-through cache, the write changes the source. */
  private DeferredWrite createWrite(
      CacheInvocation invocation, Runnable block, DeferredWrite write) {
    return isWriteThrough
        ? write
        : new DeferredWrite.WithCommitHook(write, block, invocation::close);
  }

  /**
   * Unlike a clear, {@code removeAll} calls the listeners and the writer. Returns false in an
   * outage, and inside a cached method of this cache.
   */
  private boolean tryRemoveAll() {
    try {
      getCache().removeAll();
      return true;
    } catch (CacheException | IllegalStateException e) {
      if (isWriteThrough || e instanceof CacheEntryListenerException) {
        throw e;
      }
      return false;
    }
  }
}
