package dev.picket.internal.copy;

import dev.picket.internal.util.ImmutableTypes;
import java.util.function.Supplier;

/** How objects of one class are copied. */
sealed interface CopyPlan {
  enum Fixed implements CopyPlan {
    /** One of the {@link ImmutableTypes}, which all copies share. */
    IMMUTABLE,
    /** Only serialization can copy the object, so the whole value is serialized. */
    SERIALIZED
  }

  enum Mutability {
    MUTABLE,
    /** All fields are final, so copies can share the object if they can share its children. */
    FINAL
  }

  /** How serialization represents the objects of a class. */
  enum Representation {
    STANDARD,
    PROXY,
    RECORD_PROXY
  }

  /** Copied by a node. {@code size} is the heap bytes of the node and its copy of the fields. */
  record ByNode(
      Supplier<TemplateNode> nodeFactory,
      Mutability mutability,
      long size,
      Representation representation)
      implements CopyPlan {}
}
