package dev.picket.internal.key;

import dev.picket.internal.util.Reflection;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Creates a container of a given class, for a field whose type excludes the standard list, set or
 * map. It uses the conventions of collection libraries: a static {@code copyOf}, a copy
 * constructor, or a constructor without parameters.
 *
 * @param content a standard container of the elements, which the created one must equal
 * @param source the elements in a TreeSet or TreeMap if they are sorted; otherwise {@code content}
 */
record ContainerFactory(ContainerKind kind, Object content, Object source) {
  /** The order of a container's elements. The names are stored, so they never change. */
  enum Order {
    UNSORTED,
    NATURAL,

    /** By a comparator, which need not be serializable: the stored order replaces it. */
    CUSTOM;

    static Order of(Object container) {
      if (!(container instanceof SortedSet || container instanceof SortedMap)) {
        return UNSORTED;
      }
      return ContainerKind.getComparator(container) == null ? NATURAL : CUSTOM;
    }
  }

  private static final Set<String> FACTORY_NAMES = Set.of("copyOfSorted", "copyOf", "create");

  /** Returns a factory for containers of {@code elements} that are sorted like {@code original}. */
  static ContainerFactory forCopy(
      ContainerKind kind, @Nullable Object[] elements, Object original) {
    return of(kind, elements, Order.of(original), ContainerKind.getComparator(original));
  }

  static ContainerFactory forStoredForm(
      ContainerKind kind, @Nullable Object[] elements, Order order) {
    if (order != Order.CUSTOM) {
      return of(kind, elements, order, null);
    }
    var indexes = new HashMap<@Nullable Object, Integer>();
    for (int i = 0; i < elements.length; i += kind.getGroupSize()) {
      indexes.put(elements[i], i);
    }
    return of(kind, elements, order, Comparator.comparingInt(key -> indexes.getOrDefault(key, -1)));
  }

  @SuppressWarnings("unchecked") // The comparator came with these elements.
  private static ContainerFactory of(
      ContainerKind kind,
      @Nullable Object[] elements,
      Order order,
      @Nullable Comparator<?> comparator) {
    Object content = kind.createStandard(elements);
    if (order == Order.UNSORTED) {
      return new ContainerFactory(kind, content, content);
    }
    var typed = (Comparator<Object>) comparator;
    Object sorted = content instanceof Map ? new TreeMap<>(typed) : new TreeSet<>(typed);
    return new ContainerFactory(kind, content, fillIfEmpty(sorted, content));
  }

  /** Returns the classes to try instead of {@code type}, the most specific first. */
  List<Class<?>> listCandidates(Class<?> type) {
    return Stream.<Class<?>>concat(
            Reflection.streamHierarchy(type)
                .takeWhile(ancestor -> ContainerKind.of(ancestor) == kind),
            Reflection.isSame(source, content) ? Stream.empty() : Stream.of(source.getClass()))
        .toList();
  }

  /** Returns an instance of the first candidate that is a {@code declaredType}, if any. */
  @Nullable Object createClosest(Class<?> type, Class<?> declaredType) {
    return listCandidates(type).stream()
        .map(this::create)
        .filter(declaredType::isInstance)
        .findFirst()
        .orElse(null);
  }

  /** Returns an instance of {@code type} with the elements, or null if no convention gives one. */
  @Nullable Object create(Class<?> type) {
    if (ContainerKind.of(type) != kind) {
      return null;
    }
    Stream<Method> factories =
        Stream.of(type.getDeclaredMethods())
            .filter(method -> Modifier.isStatic(method.getModifiers()))
            .filter(method -> FACTORY_NAMES.contains(method.getName()));
    return Stream.<Executable>concat(factories, Stream.of(type.getDeclaredConstructors()))
        .filter(creator -> rankCreator(creator) >= 0 && creator.trySetAccessible())
        .sorted(Comparator.comparingInt(this::rankCreator).thenComparing(Executable::toString))
        .map(this::tryInvoke)
        .filter(result -> type.isInstance(result) && KeyEquality.areMutuallyEqual(result, content))
        .findFirst()
        .orElse(null);
  }

  /** Prefers a creator that keeps the comparator. Negative if it cannot take the elements. */
  private int rankCreator(Executable creator) {
    Class<?>[] parameters = creator.getParameterTypes();
    if (parameters.length == 0) {
      return 2;
    }
    if (parameters.length > 1
        || parameters[0] == Object.class
        || !parameters[0].isInstance(source)) {
      return -1;
    }
    return parameters[0].isInstance(content) ? 1 : 0;
  }

  private @Nullable Object tryInvoke(Executable creator) {
    Object[] arguments = creator.getParameterCount() == 0 ? new Object[0] : new Object[] {source};
    try {
      Object created =
          switch (creator) {
            case Method method -> method.invoke(null, arguments);
            case Constructor<?> constructor -> constructor.newInstance(arguments);
          };
      return arguments.length == 0 ? fillIfEmpty(created, content) : created;
    } catch (ReflectiveOperationException | RuntimeException _) {
      return null;
    }
  }

  @SuppressWarnings("unchecked") // The result is only used if it equals content.
  private static Object fillIfEmpty(Object container, Object content) {
    if (container instanceof Map<?, ?> map && map.isEmpty()) {
      ((Map<Object, Object>) map).putAll((Map<?, ?>) content);
    } else if (container instanceof Collection<?> collection && collection.isEmpty()) {
      ((Collection<Object>) collection).addAll((Collection<?>) content);
    }
    return container;
  }
}
