package dev.picket.internal.copy;

/** A value as a tree of nodes, from which a copy needs no type dispatch and no identity map. */
public final class CopyTemplate extends ValueSnapshot {
  private static final Object[] NO_SLOTS = {};

  /**
   * Whether the value is a shallow tree whose user code has run without failing, so that its
   * encoded bytes need no verification.
   */
  public final boolean isSimple;

  /** Whether the value has a POJO record, whose constructor must be checked for idempotence. */
  final boolean needsVerification;

  private final TemplateNode root;
  private final int slotCount;

  CopyTemplate(
      TemplateNode root, int slotCount, long weight, boolean isSimple, boolean needsVerification) {
    super(weight);
    this.isSimple = isSimple;
    this.needsVerification = needsVerification;
    this.root = root;
    this.slotCount = slotCount;
  }

  @Override
  Object newCopy() {
    try {
      return root.newCopy(slotCount == 0 ? NO_SLOTS : new Object[slotCount]);
    } catch (Exception e) {
      // Generated nodes propagate any exception of a constructor, checked or not.
      throw createCopyFailure(e);
    }
  }
}
