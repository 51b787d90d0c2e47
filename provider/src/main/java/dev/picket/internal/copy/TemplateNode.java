package dev.picket.internal.copy;

import org.jspecify.annotations.Nullable;

/**
 * Creates the copies of one mutable object of a {@link CopyTemplate}.
 *
 * <p>Each <em>child</em> of a node is another node, or a deeply immutable object that all copies
 * share. A node copies its children in capture order, so an object is created before any {@link
 * BackReference} to it. Only {@link CopyTemplateBuilder} modifies a node, before the template is
 * published.
 */
abstract class TemplateNode {
  static final int UNSHARED = -1;

  /** The {@code slot}, during capture, of an object that is constructed from its children. */
  static final int UNDER_CONSTRUCTION = -2;

  /** The index in {@code slots} that {@link BackReference}s read, or one of the constants above. */
  int slot = UNSHARED;

  /** True while {@link #capture} runs, when a reference to the object closes a cycle. */
  boolean isCapturing;

  /** Records the state of {@code source}, and passes each of its references to {@code builder}. */
  abstract void capture(Object source, CopyTemplateBuilder builder);

  /** Creates a copy. {@code slots} has the shared objects of one copy of the whole graph. */
  abstract Object newCopy(Object[] slots);

  /** Whether {@link #newCopy} runs user code, such as a constructor or {@code hashCode}. */
  boolean canFail() {
    return true;
  }

  /** Must precede the copying of children, unless the node was {@link #UNDER_CONSTRUCTION}. */
  final <T> T register(T copy, Object[] slots) {
    if (slot >= 0) {
      slots[slot] = copy;
    }
    return copy;
  }

  static @Nullable Object newCopy(@Nullable Object child, Object[] slots) {
    return child instanceof TemplateNode node ? node.newCopy(slots) : child;
  }

  static @Nullable Object[] copyAll(@Nullable Object[] children, Object[] slots) {
    @Nullable Object[] copies = new Object[children.length];
    for (int i = 0; i < children.length; i++) {
      copies[i] = newCopy(children[i], slots);
    }
    return copies;
  }

  /** A node whose copy only allocates and stores. */
  abstract static class InfallibleNode extends TemplateNode {
    @Override
    final boolean canFail() {
      return false;
    }
  }

  /** A second or later reference to an object. */
  static final class BackReference extends TemplateNode {
    BackReference(int slot) {
      this.slot = slot;
    }

    @Override
    void capture(Object source, CopyTemplateBuilder builder) {}

    @Override
    Object newCopy(Object[] slots) {
      return slots[slot];
    }
  }
}
