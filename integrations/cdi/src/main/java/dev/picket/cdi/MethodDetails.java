package dev.picket.cdi;

import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import javax.cache.annotation.CacheInvocationParameter;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheKeyInvocationContext;
import javax.cache.annotation.CacheMethodDetails;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheValue;
import org.jspecify.annotations.Nullable;

/** The metadata of one annotation on one method, for key generators and cache resolvers. */
sealed class MethodDetails<A extends Annotation> implements CacheMethodDetails<A> {
  private final Method method;
  private final A annotation;
  private final String cacheName;
  final int[] keyPositions;
  final int[] valuePositions;

  MethodDetails(Method method, A annotation, String cacheName) {
    this.method = method;
    this.annotation = annotation;
    this.cacheName = cacheName;
    valuePositions = findPositions(method, p -> p.isAnnotationPresent(CacheValue.class));
    int[] annotatedPositions = findPositions(method, p -> p.isAnnotationPresent(CacheKey.class));
    keyPositions =
        annotatedPositions.length > 0
            ? annotatedPositions
            : findPositions(method, p -> !p.isAnnotationPresent(CacheValue.class));
    if (annotation instanceof CachePut && valuePositions.length != 1) {
      throw new CacheException(
          "@CachePut on %s needs @CacheValue on exactly one parameter".formatted(method));
    }
  }

  private MethodDetails(MethodDetails<A> other) {
    method = other.method;
    annotation = other.annotation;
    cacheName = other.cacheName;
    keyPositions = other.keyPositions;
    valuePositions = other.valuePositions;
  }

  private static int[] findPositions(Method method, Predicate<Parameter> predicate) {
    Parameter[] parameters = method.getParameters();
    return IntStream.range(0, parameters.length)
        .filter(i -> predicate.test(parameters[i]))
        .toArray();
  }

  @Nullable Object[] getKeyArguments(InvocationContext call) {
    Object[] arguments = call.getParameters();
    var keyArguments = new @Nullable Object[keyPositions.length];
    for (int i = 0; i < keyArguments.length; i++) {
      keyArguments[i] = arguments[keyPositions[i]];
    }
    return keyArguments;
  }

  @Nullable Object getValueArgument(InvocationContext call) {
    return call.getParameters()[valuePositions[0]];
  }

  CacheKeyInvocationContext<A> createContext(InvocationContext call) {
    return new KeyInvocationContext<>(this, call);
  }

  @Override
  public Method getMethod() {
    return method;
  }

  @Override
  public Set<Annotation> getAnnotations() {
    return Set.of(method.getAnnotations());
  }

  @Override
  public A getCacheAnnotation() {
    return annotation;
  }

  @Override
  public String getCacheName() {
    return cacheName;
  }

  private static final class KeyInvocationContext<A extends Annotation> extends MethodDetails<A>
      implements CacheKeyInvocationContext<A> {
    private final InvocationContext call;

    KeyInvocationContext(MethodDetails<A> details, InvocationContext call) {
      super(details);
      this.call = call;
    }

    @Override
    public Object getTarget() {
      return call.getTarget();
    }

    @Override
    public CacheInvocationParameter[] getAllParameters() {
      return getParametersAt(IntStream.range(0, getMethod().getParameterCount()));
    }

    @Override
    public CacheInvocationParameter[] getKeyParameters() {
      return getParametersAt(Arrays.stream(keyPositions));
    }

    @Override
    public @Nullable CacheInvocationParameter getValueParameter() {
      return valuePositions.length == 0 ? null : new InvocationParameter(call, valuePositions[0]);
    }

    private CacheInvocationParameter[] getParametersAt(IntStream positions) {
      return positions
          .mapToObj(position -> new InvocationParameter(call, position))
          .toArray(CacheInvocationParameter[]::new);
    }

    @Override
    public <T> T unwrap(Class<T> type) {
      if (!type.isInstance(call) && !type.isInstance(this)) {
        throw new IllegalArgumentException(
            "Cannot unwrap to %s; expected InvocationContext".formatted(type.getName()));
      }
      return type.cast(type.isInstance(this) ? this : call);
    }
  }

  private record InvocationParameter(InvocationContext call, int position)
      implements CacheInvocationParameter {
    @Override
    public Class<?> getRawType() {
      return call.getMethod().getParameterTypes()[position];
    }

    @Override
    public @Nullable Object getValue() {
      return call.getParameters()[position];
    }

    @Override
    public Set<Annotation> getAnnotations() {
      return Set.of(call.getMethod().getParameters()[position].getAnnotations());
    }

    @Override
    public int getParameterPosition() {
      return position;
    }
  }
}
