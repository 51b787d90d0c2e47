package dev.picket.internal.serial;

import dev.picket.internal.util.Reflection;
import java.io.ObjectStreamClass;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the cost of {@code hashCode} calls while one value is decoded.
 *
 * <p>Without back-references, a hash visits no more objects than the input contains. With them, a
 * few hundred bytes can describe nested sets with exponential hash cost. So each back-reference
 * adds to {@code cost} the number of objects that hashing its target visits, before a set can hash
 * it.
 */
final class HashCostLimiter {
  private static final long BASE_COST_LIMIT = 1 << 24;

  /** The approximate number of times that a hash traverses a cycle before the stack overflows. */
  private static final int CYCLE_ITERATIONS = 1 << 11;

  private final long maxCost;
  private final List<Object> path = new ArrayList<>(0);
  private final Set<Object> referenced = Collections.newSetFromMap(new IdentityHashMap<>(4));
  private final Map<Class<?>, List<Field>> recordFields = new HashMap<>();
  private long cost;

  HashCostLimiter(int inputLength) {
    maxCost = BASE_COST_LIMIT + 4L * inputLength;
  }

  void recordReference(@Nullable Object target) throws CodecException {
    if (target != null && hashesContent(target)) {
      referenced.add(target);
      addHashCost(target);
    }
  }

  /** An object that was referenced while incomplete is on a cycle, and has grown since. */
  void recordCompletion(@Nullable Object object) throws CodecException {
    if (!referenced.isEmpty()
        && object != null
        && hashesContent(object)
        && referenced.contains(object)) {
      addHashCost(object);
    }
  }

  private static boolean hashesContent(Object object) {
    return switch (object) {
      case String _, Enum<?> _, ObjectStreamClass _ -> false;
      case Record _, BigInteger _, BigDecimal _, BitSet _ -> true;
      case Map.Entry<?, ?> _ -> Reflection.isJdk(object.getClass());
      default -> Reflection.isJdkContainer(object);
    };
  }

  private void addHashCost(Object target) throws CodecException {
    long initialCost = cost;
    path.clear();
    if (!visitObject(target) && (cost - initialCost) * CYCLE_ITERATIONS > maxCost) {
      throw createLimitException();
    }
  }

  /** Returns false if {@code object} reaches a cycle, on which {@code hashCode} never returns. */
  private boolean visitObject(@Nullable Object object) throws CodecException {
    cost +=
        switch (object) {
          case BigInteger number -> 1 + number.bitLength() / Long.SIZE;
          case BigDecimal number -> 1 + number.unscaledValue().bitLength() / Long.SIZE;
          case BitSet bits -> 1 + bits.size() / Long.SIZE;
          case null, default -> 1;
        };
    if (cost > maxCost) {
      throw createLimitException();
    }
    if (object == null || !hashesContent(object)) {
      return true;
    }
    for (Object outer : path) {
      if (Reflection.isSame(outer, object)) {
        return false;
      }
    }
    cost += path.size() / 8;
    path.add(object);
    DepthLimit.check(path.size());
    int depth = path.size();
    try {
      for (Object child : getChildren(object)) {
        if (!visitObject(child)) {
          return false;
        }
      }
    } catch (RuntimeException _) {
      // An incomplete collection cannot be iterated, so it cannot be hashed either.
    }
    path.subList(depth - 1, path.size()).clear();
    return true;
  }

  private Iterable<?> getChildren(Object object) {
    return switch (object) {
      case Record _ -> {
        var fields =
            recordFields.computeIfAbsent(object.getClass(), Reflection::getAccessibleFields);
        yield Arrays.asList(Reflection.readFields(fields, object));
      }
      case Collection<?> collection -> collection;
      case Map<?, ?> map -> map.entrySet();
      case Map.Entry<?, ?> entry -> Arrays.asList(entry.getKey(), entry.getValue());
      default -> List.of();
    };
  }

  private CodecException createLimitException() {
    return new CodecException(
        "hashing its shared references would visit more than %d objects".formatted(maxCost));
  }
}
