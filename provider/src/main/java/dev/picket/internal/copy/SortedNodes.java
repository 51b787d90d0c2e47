package dev.picket.internal.copy;

import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Nodes for {@code TreeSet} and {@code TreeMap}. Like deserialization, they never call the
 * comparator, which might read a transient or unset field. An empty tree that is given a sorted
 * collection with an equal comparator is built in linear time, without comparisons.
 */
// Fields are set by capture; elements may be null.
@SuppressWarnings({"NullAway", "unchecked", "serial"})
final class SortedNodes {
  private SortedNodes() {}

  private static @Nullable Comparator<Object> captureComparator(
      @Nullable Comparator<?> comparator, CopyTemplateBuilder builder) {
    if (builder.captureChild(comparator) instanceof TemplateNode) {
      builder.requireSerialization();
    }
    return (Comparator<Object>) comparator;
  }

  static final class TreeSetNode extends TemplateNode {
    private Comparator<Object> comparator;
    private Object[] children;

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      comparator = captureComparator(((TreeSet<?>) source).comparator(), builder);
      children = builder.captureAll(((TreeSet<?>) source).toArray());
    }

    @Override
    Object newCopy(Object[] slots) {
      var set = register(new TreeSet<>(comparator), slots);
      set.addAll(new PresortedSet<>(copyAll(children, slots), comparator));
      return set;
    }
  }

  static final class TreeMapNode extends TemplateNode {
    private Comparator<Object> comparator;
    private Object[] children;

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      comparator = captureComparator(((TreeMap<?, ?>) source).comparator(), builder);
      children = builder.captureAll(JdkNodes.flatten((Map<?, ?>) source));
    }

    @Override
    Object newCopy(Object[] slots) {
      var map = register(new TreeMap<>(comparator), slots);
      var entries = new Object[children.length / 2];
      for (int i = 0; i < entries.length; i++) {
        entries[i] =
            new AbstractMap.SimpleEntry<>(
                newCopy(children[2 * i], slots), newCopy(children[2 * i + 1], slots));
      }
      map.putAll(new PresortedMap(new PresortedSet<>(entries, null), comparator));
      return map;
    }
  }

  /** An argument for {@code TreeSet.addAll}, which uses only its comparator, size and iterator. */
  private static final class PresortedSet<E> extends TreeSet<E> {
    private final E[] elements;

    PresortedSet(Object[] elements, Comparator<Object> comparator) {
      super(comparator);
      this.elements = (E[]) elements;
    }

    @Override
    public Iterator<E> iterator() {
      return Arrays.asList(elements).iterator();
    }

    @Override
    public int size() {
      return elements.length;
    }
  }

  /** An argument for {@code TreeMap.putAll}, which uses only its comparator, size and entries. */
  private static final class PresortedMap extends TreeMap<Object, Object> {
    private final Set<Map.Entry<Object, Object>> entries;

    PresortedMap(Set<Map.Entry<Object, Object>> entries, Comparator<Object> comparator) {
      super(comparator);
      this.entries = entries;
    }

    @Override
    public Set<Map.Entry<Object, Object>> entrySet() {
      return entries;
    }

    @Override
    public int size() {
      return entries.size();
    }
  }
}
