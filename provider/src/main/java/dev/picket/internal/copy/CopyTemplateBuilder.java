package dev.picket.internal.copy;

import dev.picket.internal.memory.HeapSizes;
import dev.picket.internal.memory.IdentityMap;
import dev.picket.internal.serial.DepthLimit;
import dev.picket.internal.util.ImmutableTypes;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Builds a {@link CopyTemplate} in one traversal, which finds mutable and shared objects. */
final class CopyTemplateBuilder {
  private static final int BACK_REFERENCE_BYTES = 16;
  private static final int TEMPLATE_BYTES = 24;

  // Far below DepthLimit.MAX_DEPTH, because a stream also counts proxies and superclasses.
  private static final int MAX_SIMPLE_DEPTH = 16;

  private final CopyPlanner planner;
  private final IdentityMap visited = new IdentityMap();
  private long weight = TEMPLATE_BYTES;
  private int nodeCount;
  private int slotCount;
  private int depth;
  private boolean needsSerialization;
  private boolean canFail;
  private boolean isSimple = true;
  private boolean hasCycle;
  private boolean hasProxy;
  private boolean hasRecordProxy;

  private CopyTemplateBuilder(CopyPlanner planner) {
    this.planner = planner;
  }

  /**
   * Returns {@code value} if it is deeply immutable, null if it needs serialization, and otherwise
   * a template.
   */
  static @Nullable Object buildTemplate(Object value, CopyPlanner planner) {
    var builder = new CopyTemplateBuilder(planner);
    Object root = builder.captureChild(value);
    // Only deserialization verifies that a set on a cycle of proxied objects contains its elements.
    if (builder.needsSerialization || (builder.hasCycle && builder.hasProxy && builder.canFail)) {
      return null;
    }
    if (!(root instanceof TemplateNode node)) {
      return value;
    }
    var template =
        new CopyTemplate(
            node, builder.slotCount, builder.weight, builder.isSimple, builder.hasRecordProxy);
    return !builder.canFail || canCopy(template) ? template : null;
  }

  /** A value that cannot be copied must fail its write, not its reads. */
  private static boolean canCopy(CopyTemplate template) {
    try {
      template.newCopy();
      return true;
    } catch (CacheException _) {
      return false;
    }
  }

  /** Returns {@code object} if copies can share it, and otherwise its node. */
  @Nullable Object captureChild(@Nullable Object object) {
    if (object == null || needsSerialization) {
      return null;
    }
    if (ImmutableTypes.isCommon(object)) {
      return captureImmutable(object);
    }
    CopyPlan plan = planner.getPlan(object.getClass());
    if (plan instanceof CopyPlan.ByNode byNode) {
      Object previous = visited.get(object);
      if (previous == null) {
        return createNode(object, byNode);
      }
      isSimple = false;
      return previous instanceof TemplateNode node ? createBackReference(node) : previous;
    }
    return plan == CopyPlan.Fixed.IMMUTABLE ? captureImmutable(object) : requireSerialization();
  }

  /** Applies {@link #captureChild} to {@code objects}, in place. */
  @Nullable Object[] captureAll(@Nullable Object[] objects) {
    weight += HeapSizes.ofArray(Object.class, objects.length);
    if (objects.length > 0
        && objects[0] instanceof Object first
        && !ImmutableTypes.isCommon(first)) {
      visited.reserve(objects.length);
    }
    for (int i = 0; i < objects.length; i++) {
      objects[i] = captureChild(objects[i]);
    }
    return objects;
  }

  /** Captures a field value whose declared type is one of the {@link ImmutableTypes}. */
  @Nullable Object captureImmutable(@Nullable Object immutable) {
    if (immutable != null) {
      long size = visited.weighImmutable(immutable);
      weight += size;
      isSimple &= size < IdentityMap.LARGE_OBJECT_BYTES || immutable instanceof String;
    }
    return immutable;
  }

  void addWeight(long bytes) {
    weight += bytes;
  }

  /** Selects serialization for the whole value, so that shared references are preserved. */
  @Nullable Object requireSerialization() {
    needsSerialization = true;
    return null;
  }

  private @Nullable Object createNode(Object object, CopyPlan.ByNode plan) {
    if (depth == DepthLimit.MAX_DEPTH) {
      return requireSerialization();
    }
    isSimple &= depth < MAX_SIMPLE_DEPTH;
    TemplateNode node = plan.nodeFactory().get();
    visited.add(object, node);
    int initialNodeCount = nodeCount;
    weight += plan.size();
    depth++;
    node.isCapturing = true;
    node.capture(object, this);
    node.isCapturing = false;
    depth--;
    if (node.slot == TemplateNode.UNDER_CONSTRUCTION) {
      node.slot = TemplateNode.UNSHARED;
    }
    if (plan.mutability() == CopyPlan.Mutability.FINAL && nodeCount == initialNodeCount) {
      // Copies share the object, so canCopy does not test whether it can be constructed again.
      isSimple &= !node.canFail();
      visited.replace(object, object);
      return object;
    }
    nodeCount++;
    canFail |= node.canFail();
    hasProxy |= plan.representation() != CopyPlan.Representation.STANDARD;
    hasRecordProxy |= plan.representation() == CopyPlan.Representation.RECORD_PROXY;
    return node;
  }

  private @Nullable Object createBackReference(TemplateNode node) {
    if (node.slot == TemplateNode.UNDER_CONSTRUCTION) {
      return requireSerialization();
    }
    hasCycle |= node.isCapturing;
    if (node.slot == TemplateNode.UNSHARED) {
      node.slot = slotCount++;
    }
    nodeCount++;
    weight += BACK_REFERENCE_BYTES;
    return new TemplateNode.BackReference(node.slot);
  }
}
