package dev.picket.internal.serial;

import dev.picket.internal.util.Reflection;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The JDK's views that are not serializable, such as {@code subList}, {@code keySet} and the
 * entries of a map. A view is stored as a collection with the same elements in the same order.
 */
public final class CollectionViews {
  private CollectionViews() {}

  public static boolean isView(Class<?> type) {
    return !Serializable.class.isAssignableFrom(type)
        && Reflection.isJdk(type)
        // No field can have a non-public type, so the copy fits wherever the view does.
        && !Modifier.isPublic(type.getModifiers())
        && (Collection.class.isAssignableFrom(type)
            || Map.class.isAssignableFrom(type)
            || (Map.Entry.class.isAssignableFrom(type) && !PojoDescriptor.OfJdk.supports(type)))
        // These compare by identity, which no copy preserves.
        && !type.getNestHost().equals(IdentityHashMap.class);
  }

  /** Returns a shallow, serializable copy of an object whose class {@link #isView}. */
  @SuppressWarnings("JdkObsolete") // LinkedList is the queue that accepts null.
  public static Object copyView(Object view) {
    return switch (view) {
      case SortedSet<?> set -> new TreeSet<>(set);
      case Set<?> set -> new LinkedHashSet<>(set);
      case Queue<?> queue -> new LinkedList<>(queue);
      case Collection<?> collection -> new ArrayList<>(collection);
      case SortedMap<?, ?> map -> new TreeMap<>(map);
      case Map<?, ?> map -> new LinkedHashMap<>(map);
      default -> new AbstractMap.SimpleEntry<>((Map.Entry<?, ?>) view);
    };
  }
}
