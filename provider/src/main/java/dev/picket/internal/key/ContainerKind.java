package dev.picket.internal.key;

import dev.picket.internal.copy.JdkNodes;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.util.Reflection;
import java.lang.reflect.Modifier;
import java.text.Collator;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** The interfaces whose contract defines equals by the elements, for every implementation. */
enum ContainerKind implements KeyKind {
  LIST(List.class, KeyTag.LIST),
  SET(Set.class, KeyTag.SET),
  MAP(Map.class, KeyTag.MAP),
  ENTRY(Map.Entry.class, KeyTag.ENTRY);

  private static final Set<Class<?>> STANDARD_CLASSES =
      Set.of(
          ArrayList.class,
          HashSet.class,
          LinkedHashSet.class,
          HashMap.class,
          LinkedHashMap.class,
          AbstractMap.SimpleImmutableEntry.class);

  private final Class<?> interfaceType;
  final KeyTag tag;

  ContainerKind(Class<?> interfaceType, KeyTag tag) {
    this.interfaceType = interfaceType;
    this.tag = tag;
  }

  static @Nullable ContainerKind of(Class<?> type) {
    if (IdentityHashMap.class.isAssignableFrom(type.getNestHost())) {
      return null;
    }
    for (ContainerKind container : values()) {
      if (container.interfaceType.isAssignableFrom(type)) {
        return container;
      }
    }
    return null;
  }

  /** Returns the number of consecutive elements of {@link #toArray} that form one member. */
  int getGroupSize() {
    return this == MAP || this == ENTRY ? 2 : 1;
  }

  /** Whether the order of the elements is significant for {@code equals}. */
  boolean isOrdered() {
    return this == LIST || this == ENTRY;
  }

  /** Returns a new array. For maps and entries, each key is followed by its value. */
  @Nullable Object[] toArray(Object container) {
    return switch (this) {
      case LIST, SET -> ((Collection<?>) container).toArray(new Object[0]);
      case MAP -> JdkNodes.flatten((Map<?, ?>) container);
      case ENTRY -> {
        var entry = (Map.Entry<?, ?>) container;
        yield new @Nullable Object[] {entry.getKey(), entry.getValue()};
      }
    };
  }

  /** Returns an instance of one of {@code STANDARD_CLASSES} that preserves the element order. */
  Object createStandard(@Nullable Object[] elements) {
    return switch (this) {
      case LIST -> new ArrayList<>(Arrays.asList(elements));
      case SET -> new LinkedHashSet<>(Arrays.asList(elements));
      case ENTRY -> new AbstractMap.SimpleImmutableEntry<>(elements[0], elements[1]);
      case MAP -> {
        var map = new LinkedHashMap<@Nullable Object, @Nullable Object>();
        for (int i = 0; i < elements.length; i += 2) {
          map.put(elements[i], elements[i + 1]);
        }
        yield map;
      }
    };
  }

  boolean isStandardAssignableTo(Class<?> type) {
    return type.isInstance(createStandard(new Object[getGroupSize()]));
  }

  /** Whether a standard container is assignable to every variable that {@code container} is. */
  static boolean isReplaceable(Object container) {
    Class<?> type = container.getClass();
    return STANDARD_CLASSES.contains(type)
        || (Reflection.isJdk(type)
            && !Modifier.isPublic(type.getModifiers())
            && !(container instanceof SortedSet
                || container instanceof SortedMap
                || container instanceof EnumSet));
  }

  /** Returns null for a container that is unsorted or in natural order. */
  static @Nullable Comparator<?> getComparator(Object container) {
    return switch (container) {
      case SortedSet<?> set -> set.comparator();
      case SortedMap<?, ?> map -> map.comparator();
      default -> null;
    };
  }

  /** A sorted container's equals uses its comparator, so it must distinguish unequal strings. */
  static void checkComparator(Object container) throws CodecException {
    Comparator<?> comparator = getComparator(container);
    if (comparator instanceof Collator || String.CASE_INSENSITIVE_ORDER.equals(comparator)) {
      throw KeyClassifier.createRejection(container.getClass(), "treats unequal strings as equal");
    }
  }
}
