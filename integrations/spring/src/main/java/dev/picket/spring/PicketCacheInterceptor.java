package dev.picket.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.picket.EntryOptions;
import dev.picket.MethodCache.Read;
import dev.picket.spi.OperationQueue;
import dev.picket.spi.TagAnnotation;
import dev.picket.spring.Invocation.ResultKind;
import dev.picket.spring.InvocationView.TagView;
import dev.picket.spring.SpringCache.OptionsSupplier;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.support.NoOpCache;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.core.KotlinDetector;
import org.springframework.util.function.SingletonSupplier;

/**
 * Links the cache operations of one call. Spring resolves an annotation's caches once per call,
 * before the method, and uses those objects for both the get and the put. So each call gets its own
 * cache views, which hold the state of the read: that state follows the call across threads, and is
 * garbage-collected with the call whether or not a put follows.
 */
final class PicketCacheInterceptor extends CacheInterceptor {
  private static final long serialVersionUID = 1;

  /**
   * The cache operations of one method on one target class.
   *
   * @param needsInvocation false if the method only reads, and Spring does all on one thread
   * @param cacheable the method's only operation if that is a {@code @Cacheable}, for the fast path
   * @param tags the method's {@link CacheTags}
   */
  private record MethodPlan(
      Collection<CacheOperation> operations,
      ResultKind kind,
      boolean needsInvocation,
      @Nullable CacheOperationMetadata cacheable,
      @Nullable EntryTags tags) {}

  /** The key of {@code metadata} evaluates to the tags. */
  private record EntryTags(CacheOperationMetadata metadata, TagAnnotation annotation) {}

  private final transient Map<Class<?>, Map<Method, MethodPlan>> plans = new ConcurrentHashMap<>();
  private final transient Supplier<List<PicketCacheManager>> managers;
  private volatile boolean started;

  PicketCacheInterceptor(ObjectProvider<CacheManager> managerBeans) {
    managers =
        SingletonSupplier.of(() ->
            managerBeans.stream()
                .filter(PicketCacheManager.class::isInstance)
                .map(PicketCacheManager.class::cast)
                .toList());
  }

  @Override
  public void afterSingletonsInstantiated() {
    super.afterSingletonsInstantiated();
    started = true;
  }

  @Override
  protected @Nullable Object execute(
      CacheOperationInvoker invoker, Object target, Method method, @Nullable Object[] args) {
    if (!started) {
      // Spring runs the method uncached.
      return super.execute(invoker, target, method, args);
    }
    MethodPlan plan = getPlan(AopProxyUtils.ultimateTargetClass(target), method);
    // Spring's own dispatch costs more than a hit in memory, and the views add to it.
    if (plan.cacheable != null
        && !logger.isTraceEnabled()
        && new EarlyContext(plan.cacheable, args, target).peek() instanceof Read hit) {
      return toReturnValue(hit.result(), plan.kind, method.getReturnType());
    }
    return plan.needsInvocation
        ? new InterceptedCall(plan, invoker, target, method, args).start()
        : super.execute(invoker, target, method, args);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Spring returns any result as an Object.
  private static @Nullable Object toReturnValue(
      @Nullable Object cached, ResultKind kind, Class<?> returnType) {
    return switch (kind) {
      case VALUE ->
          returnType == Optional.class && !(cached instanceof Optional)
              ? Optional.ofNullable(cached)
              : cached;
      case FUTURE -> CompletableFuture.<@Nullable Object>completedFuture(cached);
      case PUBLISHER ->
          ReactiveResults.publish(cached, requireNonNull(EventLoops.findAdapter(returnType)));
    };
  }

  private MethodPlan getPlan(Class<?> targetClass, Method method) {
    Map<Method, MethodPlan> plansByMethod =
        plans.computeIfAbsent(targetClass, _ -> new ConcurrentHashMap<>());
    MethodPlan plan = plansByMethod.get(method);
    if (plan == null) {
      // Not under the map's lock, since this may create beans.
      plan = createPlan(targetClass, method);
      plansByMethod.put(method, plan);
    }
    return plan;
  }

  private MethodPlan createPlan(Class<?> targetClass, Method method) {
    List<CacheOperation> operations =
        List.copyOf(
            requireNonNullElse(
                requireNonNull(getCacheOperationSource()).getCacheOperations(method, targetClass),
                List.of()));
    Class<?> returnType = method.getReturnType();
    ResultKind kind = ResultKind.VALUE;
    if (CompletionStage.class.isAssignableFrom(returnType)) {
      kind = ResultKind.FUTURE;
    } else if (EventLoops.findAdapter(returnType) != null) {
      kind = ResultKind.PUBLISHER;
    }
    boolean suspends = KotlinDetector.isSuspendingFunction(method);
    boolean isAsync = kind != ResultKind.VALUE || suspends;
    boolean needsInvocation =
        operations.stream()
            .anyMatch(operation ->
                !(operation instanceof CacheableOperation cacheable)
                    || (isAsync && !cacheable.isSync()));
    boolean hasFastPath =
        operations.size() == 1
            && operations.getFirst() instanceof CacheableOperation
            && !suspends
            && (kind != ResultKind.FUTURE || returnType == CompletableFuture.class);
    return new MethodPlan(
        operations,
        kind,
        needsInvocation,
        hasFastPath ? getCacheOperationMetadata(operations.getFirst(), method, targetClass) : null,
        findEntryTags(targetClass, method));
  }

  private @Nullable EntryTags findEntryTags(Class<?> targetClass, Method method) {
    Method specificMethod = AopUtils.getMostSpecificMethod(method, targetClass);
    return TagOperations.parseCacheTags(specificMethod) instanceof CacheOperation operation
        ? new EntryTags(
            getCacheOperationMetadata(operation, method, targetClass),
            new TagAnnotation(CacheTags.class, specificMethod))
        : null;
  }

  @Override
  protected CacheOperationContext getOperationContext(
      CacheOperation operation,
      Method method,
      @Nullable Object[] args,
      Object target,
      Class<?> targetClass) {
    return !(operation instanceof CacheEvictOperation)
            && getPlan(targetClass, method).tags instanceof EntryTags tags
        ? new TaggedContext(
            getCacheOperationMetadata(operation, method, targetClass), args, target, tags)
        : super.getOperationContext(operation, method, args, target, targetClass);
  }

  @Override
  protected Collection<? extends Cache> getCaches(
      CacheOperationInvocationContext<CacheOperation> context, CacheResolver resolver) {
    CacheOperation operation = context.getOperation();
    if (TagOperations.isTagOperation(operation)) {
      return context instanceof EarlyContext ? List.of() : createTagViews(context);
    }
    Collection<? extends Cache> caches = super.getCaches(context, resolver);
    boolean isSync = operation instanceof CacheableOperation cacheable && cacheable.isSync();
    if (context instanceof EarlyContext || (isSync && !(context instanceof TaggedContext))) {
      return caches;
    }
    Invocation invocation = isSync ? null : Invocation.findForOperation(operation);
    List<Cache> views = new ArrayList<>(caches.size());
    for (Cache cache : caches) {
      OptionsSupplier options =
          context instanceof TaggedContext tagged
              ? tagged.getOptionsSupplier(cache)
              : OptionsSupplier.DEFAULTS;
      SpringCache picketCache = findPicketCache(cache);
      if (picketCache != null && invocation != null) {
        views.add(new InvocationView(picketCache, invocation, operation, options));
      } else if (picketCache != null && operation instanceof CacheableOperation) {
        views.add(new SpringCache.CacheableView(picketCache, options));
      } else {
        views.add(cache);
      }
    }
    return views;
  }

  private List<TagView> createTagViews(CacheOperationInvocationContext<CacheOperation> context) {
    Invocation invocation = requireNonNull(Invocation.findForOperation(context.getOperation()));
    var annotation = new TagAnnotation(InvalidateTags.class, context.getMethod());
    return managers.get().stream()
        .map(manager -> new TagView(manager, invocation, annotation))
        .toList();
  }

  /** Picket's caches follow transactions themselves, so Spring's decorator is unwrapped. */
  private static @Nullable SpringCache findPicketCache(Cache cache) {
    return switch (cache) {
      case SpringCache picketCache -> picketCache;
      case TransactionAwareCacheDecorator decorator -> findPicketCache(decorator.getTargetCache());
      default -> null;
    };
  }

  /** One call of a method that needs an {@link Invocation}. */
  @SuppressWarnings("FutureReturnValueIgnored") // Spring returns any result as an Object.
  private final class InterceptedCall {
    private final MethodPlan plan;
    private final CacheOperationInvoker invoker;
    private final Object target;
    private final Method method;
    private final @Nullable Object[] args;

    InterceptedCall(
        MethodPlan plan,
        CacheOperationInvoker invoker,
        Object target,
        Method method,
        @Nullable Object[] args) {
      this.plan = plan;
      this.invoker = invoker;
      this.target = target;
      this.method = method;
      this.args = args;
    }

    @Nullable Object start() {
      PicketCacheManager blocking = plan.kind == ResultKind.FUTURE ? findBlockingManager() : null;
      if (blocking == null) {
        return run();
      }
      // The method has to wait for its eviction, so both run off the event loop.
      return OperationQueue.createNonBlocking(blocking.manager)
          .submit(this::runUnwrapped)
          .thenCompose(Function.identity());
    }

    private @Nullable PicketCacheManager findBlockingManager() {
      if (!EventLoops.isCurrentThread()) {
        return null;
      }
      return plan.operations.stream()
          .filter(PicketCacheInterceptor::isEvictionBefore)
          .flatMap(operation -> createEarlyContext(operation).getManagers())
          .filter(PicketCacheManager::wouldBlockEventLoop)
          .findFirst()
          .orElse(null);
    }

    @SuppressWarnings("unchecked") // Any stage is one of objects.
    private CompletionStage<Object> runUnwrapped() {
      try {
        return (CompletionStage<Object>) requireNonNull(run(), "The method returned no future");
      } catch (CacheOperationInvoker.ThrowableWrapper e) {
        return CompletableFuture.failedFuture(e.getOriginal());
      }
    }

    private @Nullable Object run() {
      var invocation = new Invocation(plan.operations, plan.kind, this::predictEvictions);
      Object result;
      try {
        result =
            invocation.callAsCurrent(() ->
                PicketCacheInterceptor.super.execute(
                    () -> invocation.proceed(invoker), target, method, args));
      } catch (RuntimeException | Error e) {
        var _ = invocation.close();
        throw e;
      }
      return invocation.mayWrite() ? invocation.closeWhenComplete(result) : result;
    }

    private List<Eviction> predictEvictions() {
      return plan.operations.stream()
          .filter(operation ->
              !(operation instanceof CacheableOperation) && !isEvictionBefore(operation))
          .flatMap(operation -> createEarlyContext(operation).predictEvictions())
          .toList();
    }

    private EarlyContext createEarlyContext(CacheOperation operation) {
      Class<?> targetClass = AopProxyUtils.ultimateTargetClass(target);
      return new EarlyContext(
          getCacheOperationMetadata(operation, method, targetClass), args, target);
    }
  }

  private static boolean isEvictionBefore(CacheOperation operation) {
    return operation instanceof CacheEvictOperation evict && evict.isBeforeInvocation();
  }

  /** The context of a {@code @Cacheable} or {@code @CachePut} that has {@link CacheTags}. */
  private final class TaggedContext extends CacheOperationContext implements OptionsSupplier {
    private final EntryTags tags;

    /** Unlike {@link #getArgs}, with variable arguments in their array. */
    private final @Nullable Object[] declaredArgs;

    TaggedContext(
        CacheOperationMetadata metadata, @Nullable Object[] args, Object target, EntryTags tags) {
      // Assigned first, since the superclass's constructor resolves the caches.
      this.tags = tags;
      declaredArgs = args;
      super(metadata, args, target);
    }

    /** Throws if no invalidation could reach an entry of {@code cache}. */
    OptionsSupplier getOptionsSupplier(Cache cache) {
      if (cache instanceof NoOpCache
          || (findPicketCache(cache) instanceof SpringCache picketCache
              && managers.get().contains(picketCache.owner))) {
        return this;
      }
      throw tags.annotation.createError(
          "has no effect on the cache '%s', a %s, which does not belong to a PicketCacheManager bean"
              .formatted(cache.getName(), cache.getClass().getName()));
    }

    @Override
    public @Nullable EntryOptions getOptions() {
      var context = new EarlyContext(tags.metadata, declaredArgs, getTarget());
      return tags.annotation.createOptions(context.evaluateTags(tags.annotation));
    }
  }

  /** Evaluates an annotation before Spring does, without changing Spring's memoized state. */
  private final class EarlyContext extends CacheOperationContext {
    EarlyContext(CacheOperationMetadata metadata, @Nullable Object[] args, Object target) {
      super(metadata, args, target);
    }

    Stream<SpringCache> getPicketCaches() {
      return getCaches().stream().flatMap(cache -> Stream.ofNullable(findPicketCache(cache)));
    }

    Stream<PicketCacheManager> getManagers() {
      return TagOperations.isTagOperation(getOperation())
          ? managers.get().stream()
          : getPicketCaches().map(cache -> cache.owner);
    }

    List<String> evaluateTags(TagAnnotation annotation) {
      return TagOperations.toTags(generateKey(null), annotation);
    }

    /** Returns a memory hit of the first cache, or null to fall back to Spring's dispatch. */
    @Nullable Read peek() {
      return findPicketCache(getCaches().iterator().next()) instanceof SpringCache cache
              && !cache.delegate.getNativeCache().isClosed()
              && isConditionPassing(null)
              && generateKey(null) instanceof Object key
          ? cache.delegate.peek(key)
          : null;
    }

    Stream<Eviction> predictEvictions() {
      CacheOperation operation = getOperation();
      try {
        if ((operation.getKey() + operation.getCondition()).contains("#result")
            || !isConditionPassing(null)) {
          return Stream.empty();
        }
        if (TagOperations.isTagOperation(operation)) {
          List<String> tags = evaluateTags(new TagAnnotation(InvalidateTags.class, getMethod()));
          return getManagers().map(manager -> new Eviction.Tags(manager, tags));
        }
        if (operation instanceof CacheEvictOperation evict && evict.isCacheWide()) {
          return getPicketCaches().map(Eviction.AllKeys::new);
        }
        return generateKey(null) instanceof Object key
            ? getPicketCaches().map(cache -> new Eviction.Key(cache, key))
            : Stream.empty();
      } catch (RuntimeException _) {
        // An expression may depend on state that the method sets later. Spring evaluates it again.
        return Stream.empty();
      }
    }
  }
}
