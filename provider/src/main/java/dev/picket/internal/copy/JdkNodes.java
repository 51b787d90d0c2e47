package dev.picket.internal.copy;

import dev.picket.internal.memory.HeapSizes;
import dev.picket.internal.util.ImmutableTypes;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Nodes for arrays and JDK classes. The most common classes have dedicated nodes, because the JIT
 * does not inline a megamorphic call.
 */
@SuppressWarnings({"NullAway.Init", "JavaUtilDate"}) // Fields are set by capture.
public final class JdkNodes {
  private JdkNodes() {}

  /** Returns the keys of {@code map} at even indexes, each followed by its value. */
  public static @Nullable Object[] flatten(Map<?, ?> map) {
    var keysAndValues = new ArrayList<@Nullable Object>(2 * map.size());
    map.forEach((key, value) -> {
      keysAndValues.add(key);
      keysAndValues.add(value);
    });
    return keysAndValues.toArray();
  }

  private static boolean containsNode(@Nullable Object[] children) {
    for (Object child : children) {
      if (child instanceof TemplateNode) {
        return true;
      }
    }
    return false;
  }

  public static final class PrimitiveArray extends TemplateNode.InfallibleNode {
    private Object array;

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      array = copy(source);
      builder.addWeight(
          HeapSizes.ofArray(array.getClass().getComponentType(), Array.getLength(array)));
    }

    @Override
    Object newCopy(Object[] slots) {
      return register(copy(array), slots);
    }

    public static Object copy(Object array) {
      if (array instanceof byte[] bytes) {
        return bytes.clone();
      }
      int length = Array.getLength(array);
      Object copy = Array.newInstance(array.getClass().getComponentType(), length);
      System.arraycopy(array, 0, copy, 0, length);
      return copy;
    }
  }

  static final class ObjectArrayNode extends TemplateNode.InfallibleNode {
    private Class<?> elementType;
    private @Nullable Object[] children;

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      var array = (Object[]) source;
      children = builder.captureAll(Arrays.copyOf(array, array.length, Object[].class));
      elementType = array.getClass().getComponentType();
    }

    @Override
    Object newCopy(Object[] slots) {
      @Nullable Object[] array = (Object[]) Array.newInstance(elementType, children.length);
      register(array, slots);
      for (int i = 0; i < array.length; i++) {
        array[i] = children[i] instanceof TemplateNode node ? node.newCopy(slots) : children[i];
      }
      return array;
    }
  }

  static final class DateNode extends TemplateNode.InfallibleNode {
    private long millis;

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      millis = ((Date) source).getTime();
    }

    @Override
    Object newCopy(Object[] slots) {
      return register(new Date(millis), slots);
    }
  }

  static final class ArrayListNode extends TemplateNode.InfallibleNode {
    private @Nullable Object[] children;

    /** Replaces {@code children} if all are immutable, so that a copy is one array copy. */
    private @Nullable ArrayList<@Nullable Object> shared;

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      children = builder.captureAll(((ArrayList<?>) source).toArray());
      if (!containsNode(children)) {
        shared = new ArrayList<@Nullable Object>(Arrays.asList(children));
        children = new Object[0];
      }
    }

    @Override
    Object newCopy(Object[] slots) {
      if (shared != null) {
        return register(new ArrayList<>(shared), slots);
      }
      var list = new ArrayList<@Nullable Object>(children.length);
      register(list, slots);
      for (Object child : children) {
        list.add(child instanceof TemplateNode node ? node.newCopy(slots) : child);
      }
      return list;
    }
  }

  static final class HashMapNode extends TemplateNode {
    private @Nullable Object[] children;

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      children = builder.captureAll(flatten((Map<?, ?>) source));
    }

    @Override
    boolean canFail() {
      for (int i = 0; i < children.length; i += 2) {
        if (children[i] instanceof Object key && !ImmutableTypes.isCommon(key)) {
          return true;
        }
      }
      return false;
    }

    @Override
    Object newCopy(Object[] slots) {
      var map =
          new HashMap<@Nullable Object, @Nullable Object>(
              JdkCopyPlans.getMapCapacity(children.length / 2));
      register(map, slots);
      for (int i = 0; i < children.length; i += 2) {
        map.put(newCopy(children[i], slots), newCopy(children[i + 1], slots));
      }
      return map;
    }
  }

  /** A collection that is created empty, with a capacity for its children, and then filled. */
  static final class CollectionNode extends TemplateNode {
    private final IntFunction<Collection<@Nullable Object>> factory;
    private @Nullable Object[] children;

    CollectionNode(IntFunction<Collection<@Nullable Object>> factory) {
      this.factory = factory;
    }

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      children = builder.captureAll(((Collection<?>) source).toArray());
    }

    @Override
    Object newCopy(Object[] slots) {
      var collection = register(factory.apply(children.length), slots);
      for (Object child : children) {
        collection.add(newCopy(child, slots));
      }
      return collection;
    }
  }

  /** A map that is created empty, with the options of the source map, and then filled. */
  static final class MapNode extends TemplateNode {
    private final Function<Object, IntFunction<Map<@Nullable Object, @Nullable Object>>>
        factoryProvider;
    private IntFunction<Map<@Nullable Object, @Nullable Object>> factory;
    private @Nullable Object[] children;

    MapNode(
        Function<Object, IntFunction<Map<@Nullable Object, @Nullable Object>>> factoryProvider) {
      this.factoryProvider = factoryProvider;
    }

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      factory = factoryProvider.apply(source);
      children = builder.captureAll(flatten((Map<?, ?>) source));
    }

    @Override
    Object newCopy(Object[] slots) {
      var map = register(factory.apply(children.length / 2), slots);
      for (int i = 0; i < children.length; i += 2) {
        map.put(newCopy(children[i], slots), newCopy(children[i + 1], slots));
      }
      return map;
    }
  }

  /** An object that is constructed from the finished copies of its children. */
  static final class ConstructedNode extends TemplateNode {
    private final Function<Object, @Nullable Object[]> extractor;
    private final Function<Object, Function<@Nullable Object[], Object>> factoryProvider;
    private Function<@Nullable Object[], Object> factory;
    private @Nullable Object[] children;

    ConstructedNode(
        Function<Object, @Nullable Object[]> extractor,
        Function<Object, Function<@Nullable Object[], Object>> factoryProvider) {
      this.extractor = extractor;
      this.factoryProvider = factoryProvider;
      slot = UNDER_CONSTRUCTION;
    }

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      children = builder.captureAll(extractor.apply(source));
      factory = factoryProvider.apply(source);
    }

    @Override
    Object newCopy(Object[] slots) {
      return register(factory.apply(copyAll(children, slots)), slots);
    }
  }

  /** An object without children. {@code cloner} must not modify its argument. */
  static final class ClonedNode extends TemplateNode {
    private final UnaryOperator<Object> cloner;
    private final ToLongFunction<Object> weigher;
    private Object snapshot;

    ClonedNode(UnaryOperator<Object> cloner, ToLongFunction<Object> weigher) {
      this.cloner = cloner;
      this.weigher = weigher;
    }

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {
      snapshot = cloner.apply(source);
      builder.addWeight(weigher.applyAsLong(snapshot));
    }

    @Override
    Object newCopy(Object[] slots) {
      return register(cloner.apply(snapshot), slots);
    }
  }
}
