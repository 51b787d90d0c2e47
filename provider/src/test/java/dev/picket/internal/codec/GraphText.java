package dev.picket.internal.codec;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import dev.picket.internal.util.ImmutableTypes;
import dev.picket.internal.util.Reflection;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentMap;

/** A text form of an object graph: classes, fields, iteration order and object identity. */
public final class GraphText {
  private final IdentityHashMap<Object, Integer> objectIds = new IdentityHashMap<>();
  private final StringBuilder text = new StringBuilder();

  public GraphText(Object root) {
    describe(root);
  }

  /** Returns every object that is not of an immutable type. */
  public Set<Object> getObjects() {
    return objectIds.keySet();
  }

  @Override
  public String toString() {
    return text.toString();
  }

  private void describe(Object object) {
    if (object == null || ImmutableTypes.contains(object.getClass())) {
      text.append(object).append(' ');
    } else if (objectIds.putIfAbsent(object, objectIds.size()) != null) {
      text.append('#').append(objectIds.get(object)).append(' ');
    } else {
      text.append(object.getClass().getName()).append('(');
      getChildren(object).forEach(this::describe);
      text.append(") ");
    }
  }

  private List<Object> getChildren(Object object) {
    // Their iteration order is unspecified, and depends on insertion order.
    boolean isUnordered =
        object instanceof ConcurrentMap || object.getClass().getName().contains("ImmutableColl");
    var children = new ArrayList<>();
    switch (object) {
      case Object[] array -> children.addAll(Arrays.asList(array));
      case List<?> list -> {
        children.add(allowsNull(list));
        children.addAll(list);
      }
      case Collection<?> collection -> {
        children.addAll(collection);
        if (isUnordered) {
          children.sort(comparingInt(Object::hashCode));
        }
        children.add(object instanceof SortedSet<?> set ? set.comparator() : null);
      }
      case Map<?, ?> map -> {
        var entries = new ArrayList<Map.Entry<?, ?>>(map.entrySet());
        if (isUnordered) {
          entries.sort(comparing(entry -> entry.getKey().toString()));
        }
        entries.forEach(entry -> children.addAll(Arrays.asList(entry.getKey(), entry.getValue())));
        children.add(object instanceof SortedMap<?, ?> sorted ? sorted.comparator() : null);
        children.add(object instanceof LinkedHashMap<?, ?> linked && isInAccessOrder(linked));
      }
      case Map.Entry<?, ?> entry ->
          children.addAll(Arrays.asList(entry.getKey(), entry.getValue()));
      default -> {
        // On a cycle through List.of, deserialization leaves its serialization proxy in the graph.
        boolean isSerializationProxy = object.getClass().getName().equals("java.util.CollSer");
        if (Reflection.isJdk(object.getClass()) && !isSerializationProxy) {
          children.add(Arrays.deepToString(new Object[] {object}));
          children.add(object instanceof Date ? object.hashCode() : 0);
        }
        for (Field field : Reflection.getAccessibleFields(object.getClass())) {
          children.add(Reflection.readField(field, object));
        }
      }
    }
    return children;
  }

  private static boolean allowsNull(List<?> list) {
    try {
      return list.indexOf(null) < list.size();
    } catch (NullPointerException _) {
      return false;
    }
  }

  @SuppressWarnings({"unchecked", "NonApiType"})
  private static boolean isInAccessOrder(LinkedHashMap<?, ?> original) {
    var map = (LinkedHashMap<Object, Object>) original.clone();
    map.clear();
    map.put(1, 1);
    map.put(2, 2);
    map.put(1, 1);
    return map.lastEntry().getKey().equals(1);
  }
}
