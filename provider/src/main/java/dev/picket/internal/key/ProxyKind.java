package dev.picket.internal.key;

import dev.picket.internal.key.bytecode.EqualsAnalysis;
import dev.picket.internal.serial.CodecException;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A Hibernate proxy: the same key as its entity. Uses reflection, as Hibernate is optional. */
record ProxyKind(Class<?> proxyInterface) implements KeyKind {
  /** Returns null unless {@code type} implements {@code HibernateProxy} directly. */
  static @Nullable ProxyKind of(Class<?> type) {
    return Arrays.stream(type.getInterfaces())
        .filter(candidate -> candidate.getName().equals(EqualsAnalysis.HIBERNATE_PROXY))
        .findFirst()
        .map(ProxyKind::new)
        .orElse(null);
  }

  /** Whether reading {@code value} can query a database. */
  static boolean isLazy(@Nullable Object value) {
    return value != null
        && (of(value.getClass()) != null
            || value.getClass().getName().startsWith("org.hibernate.collection."));
  }

  boolean isInitialized(Object proxy) throws CodecException {
    return Boolean.FALSE.equals(callInitializer(proxy, "isUninitialized"));
  }

  /** Loads the entity only if the proxy's {@code equals} needs more than the identifier. */
  Object getEntity(Object proxy, KeyClassifier classifier) throws CodecException {
    if (!isInitialized(proxy)
        && classifier.getFieldKind(proxy.getClass().getSuperclass()) instanceof ObjectKind kind) {
      Object id = callInitializer(proxy, "getIdentifier");
      for (int index = 0; index < kind.fields.size(); index++) {
        if (kind.isAssignable(index, id)
            && kind.tryCreateWith(kind.defaults, index, id) instanceof Object entity
            && KeyEquality.areMutuallyEqual(proxy, entity)) {
          return entity;
        }
      }
    }
    return callInitializer(proxy, "getImplementation");
  }

  private Object callInitializer(Object proxy, String methodName) throws CodecException {
    try {
      Method getter = proxyInterface.getMethod("getHibernateLazyInitializer");
      return getter.getReturnType().getMethod(methodName).invoke(getter.invoke(proxy));
    } catch (ReflectiveOperationException e) {
      throw new CodecException(
          "%s is a Hibernate proxy whose entity cannot be loaded (%s); initialize it, or use its id as the key"
              .formatted(proxy.getClass().getTypeName(), e.getCause() == null ? e : e.getCause()));
    }
  }
}
