package dev.picket.internal.memory;

import dev.picket.internal.util.ClassCache;
import dev.picket.internal.util.ImmutableTypes;
import dev.picket.internal.util.Reflection;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the heap that an object retains, unused capacity included, by a depth-first traversal
 * of its fields. The traversal stops at {@link SharedInfrastructure}.
 */
public final class Weigher {
  /** The number of references after which the rest of a graph is extrapolated. */
  static final int MAX_REFERENCES = 1 << 20;

  /** The number of traversed elements from which an array's other elements are extrapolated. */
  private static final int MIN_SAMPLE_SIZE = 16;

  /** The assumed size of a collection's node with a small element. */
  private static final int ELEMENT_BYTES = 96;

  private static final int NODE_BYTES = 48;
  private static final Object[] NO_REFERENCES = {};

  /**
   * Cached reflection data of one class.
   *
   * @param isComplete whether {@code getters} covers all reference fields that are to be followed
   * @param constants the static fields that may refer to an object of the class, and so retain it
   */
  private record Layout(
      long size,
      List<MethodHandle> getters,
      boolean isComplete,
      boolean isShared,
      List<Field> constants) {}

  private final ClassCache<Layout> layouts = new ClassCache<>(this::createLayout);
  private final Function<Field, @Nullable MethodHandle> getterFinder;

  public Weigher() {
    this(FieldGetters::findGetter);
  }

  Weigher(Function<Field, @Nullable MethodHandle> getterFinder) {
    this.getterFinder = getterFinder;
  }

  public long weigh(Object root) {
    return ImmutableTypes.isCommon(root)
        ? HeapSizes.ofImmutable(root)
        : new Traversal(_ -> {}).weighGraph(root);
  }

  /** Passes each object that {@code root} retains, other than scalars, to {@code visitor}. */
  public void forEachObject(Object root, Consumer<Object> visitor) {
    var _ = new Traversal(visitor).weighGraph(root);
  }

  private Layout createLayout(Class<?> type) {
    try {
      var getters = new ArrayList<MethodHandle>();
      boolean isComplete = true;
      for (Field field : Reflection.getInstanceFields(type)) {
        if (field.getType().isPrimitive() || SharedInfrastructure.includesField(field)) {
          continue;
        }
        if (getterFinder.apply(field) instanceof MethodHandle getter) {
          getters.add(getter);
        } else {
          isComplete = false;
        }
      }
      return new Layout(
          HeapSizes.ofInstance(type),
          List.copyOf(getters),
          isComplete,
          SharedInfrastructure.includesType(type),
          Reflection.getConstantFields(type));
    } catch (LinkageError _) {
      // A field has the type of a missing optional dependency, which hides all the fields.
      return new Layout(ELEMENT_BYTES, List.of(), false, false, List.of());
    }
  }

  /** Returns the size of a JDK collection or map, and zero for any other object. */
  private static int countElements(Object object) {
    // A wrapper delegates to its collection, which may load its elements to count them.
    if (!Reflection.isJdkContainer(object) || object.getClass().getEnclosingClass() != null) {
      return 0;
    }
    return object instanceof Map<?, ?> map ? map.size() : ((Collection<?>) object).size();
  }

  /** An object whose references are being traversed. */
  private static final class Frame {
    final Object object;
    final @Nullable Object[] references;
    final long bytesAtStart;
    int nextIndex;

    Frame(Object object, @Nullable Object[] references, long bytesAtStart) {
      this.object = object;
      this.references = references;
      this.bytesAtStart = bytesAtStart;
    }
  }

  private final class Traversal {
    private final IdentityMap visited = new IdentityMap();
    private final Deque<Frame> stack = new ArrayDeque<>();
    private final Consumer<Object> visitor;
    private long totalBytes;
    private boolean hasExtrapolatedArray;

    Traversal(Consumer<Object> visitor) {
      this.visitor = visitor;
    }

    long weighGraph(Object root) {
      visitObject(root);
      int referenceCount = 0;
      while (referenceCount < MAX_REFERENCES && stack.peek() instanceof Frame frame) {
        if (frame.nextIndex == frame.references.length) {
          stack.pop();
        } else {
          referenceCount++;
          if (frame.references[frame.nextIndex++] instanceof Object referent) {
            visitObject(referent);
          }
        }
      }
      while (stack.poll() instanceof Frame unfinished) {
        extrapolateFrame(unfinished);
      }
      return totalBytes;
    }

    private void visitObject(Object object) {
      Class<?> type = object.getClass();
      if (ImmutableTypes.isCommon(object) || ImmutableTypes.contains(type)) {
        totalBytes += visited.weighImmutable(object);
        return;
      }
      if (visited.get(object) != null) {
        return;
      }
      visited.add(object, object);
      @Nullable Object[] references;
      if (type.isArray()) {
        totalBytes += HeapSizes.ofArray(type.getComponentType(), Array.getLength(object));
        references = object instanceof Object[] elements ? elements : NO_REFERENCES;
      } else {
        Layout layout = layouts.get(type);
        // The root is weighed whatever its class, since the cache may be its only owner.
        if (!stack.isEmpty()
            && (layout.isShared() || Reflection.findConstant(layout.constants(), object) != null)) {
          return;
        }
        totalBytes += layout.size();
        if (object instanceof ByteBuffer buffer && buffer.isDirect()) {
          totalBytes += buffer.capacity();
        }
        references = readReferences(object, layout);
      }
      visitor.accept(object);
      if (references.length > 0) {
        stack.push(new Frame(object, references, totalBytes));
      }
    }

    private @Nullable Object[] readReferences(Object object, Layout layout) {
      if (!layout.isComplete() && readElements(object) instanceof Object[] elements) {
        return elements;
      }
      @Nullable Object[] references = new Object[layout.getters().size()];
      for (int i = 0; i < references.length; i++) {
        references[i] = FieldGetters.readField(layout.getters().get(i), object);
      }
      return references;
    }

    /**
     * The fallback for a JVM that denies access to the fields of {@code object}. Returns null if no
     * public method exposes its references.
     */
    private @Nullable Object @Nullable [] readElements(Object object) {
      try {
        totalBytes += (long) NODE_BYTES * countElements(object);
        return switch (object) {
          case Optional<?> optional -> optional.stream().toArray();
          case Map<?, ?> map when Reflection.isJdkContainer(map) ->
              Stream.concat(map.keySet().stream(), map.values().stream()).toArray();
          case Collection<?> elements when Reflection.isJdkContainer(elements) ->
              elements.toArray();
          default -> null;
        };
      } catch (RuntimeException _) {
        // The collection was modified concurrently.
        return NO_REFERENCES;
      }
    }

    /** Adds an estimate for the part of {@code frame}'s object that was not traversed. */
    private void extrapolateFrame(Frame frame) {
      long bytes = Math.min(totalBytes - frame.bytesAtStart, Integer.MAX_VALUE);
      if (frame.object instanceof Object[] array && frame.nextIndex >= MIN_SAMPLE_SIZE) {
        bytes = bytes * array.length / frame.nextIndex;
        hasExtrapolatedArray = true;
      } else if (!hasExtrapolatedArray) {
        // The nodes of a linked collection are not reached through an array.
        bytes = Math.max(bytes, (long) ELEMENT_BYTES * countElements(frame.object));
      }
      totalBytes = frame.bytesAtStart + bytes;
    }
  }
}
