package dev.picket.internal.key;

import dev.picket.internal.key.EqualsProbe.Owner;
import dev.picket.internal.key.KeyKind.Builtin;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.util.Reflection;
import java.util.ArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Writes the canonical form of a key, the input of its digest. It contains only what {@code equals}
 * reads, and is prefix-free, so two keys have the same bytes if and only if they are equal.
 */
final class CanonicalKeyWriter {
  private final KeyClassifier classifier;
  private final @Nullable ValuePerturbations perturbations;
  private final KeyOutput out = new KeyOutput();
  private int depth;

  /** The number of objects written so far whose hash code differs between JVMs. */
  private int identityHashCount;

  private CanonicalKeyWriter(KeyClassifier classifier, @Nullable ValuePerturbations perturbations) {
    this.classifier = classifier;
    this.perturbations = perturbations;
  }

  /** Rejects {@code key} if it can equal a key that has a different canonical form. */
  static byte[] writeChecked(Object key, KeyClassifier classifier) throws CodecException {
    return new CanonicalKeyWriter(classifier, new ValuePerturbations(classifier)).writeKey(key);
  }

  /** As {@link #writeChecked}, without the expensive {@link EqualsProbe#checkExact}. */
  static byte[] writeUnchecked(Object key, KeyClassifier classifier) throws CodecException {
    return new CanonicalKeyWriter(classifier, null).writeKey(key);
  }

  private byte[] writeKey(Object key) throws CodecException {
    writeObject(key, null);
    return out.buffer.toByteArray();
  }

  /** {@code owner} defines what is equivalent to {@code object}; if null, its own equals does. */
  private void writeObject(@Nullable Object object, @Nullable Owner owner) throws CodecException {
    if (object == null) {
      out.writeTag(KeyTag.NULL);
      return;
    }
    KeyCodec.checkDepth(++depth);
    KeyKind kind = classifier.getKind(object);
    Object resolved = KeyResolver.resolveKey(classifier, object, kind);
    boolean isResolved =
        !Reflection.isSame(resolved, object) && (owner == null || owner.accepts().test(resolved));
    switch (kind) {
      case ObjectKind _ when isResolved -> writeObject(resolved, owner);
      case ObjectKind objectKind -> writeFields(objectKind, object, owner);
      // An equals that reads the fields of its argument accepts an entity but not its proxy.
      case ProxyKind _ -> writeObject(resolved, isResolved ? owner : null);
      case ContainerKind container -> writeContainer(container, object);
      // Omits the element type, which Arrays.deepEquals ignores.
      case Builtin.OBJECT_ARRAY -> writeSequence(KeyTag.OBJECT_ARRAY, (Object[]) object);
      case KeyKind.Encoded encoded -> {
        out.writeHeader(KeyTag.ENCODED, encoded.getTypeName());
        writeObject(encoded.encoder().encode(object), null);
      }
      case ScalarKind _, Builtin _, KeyKind.Opaque _ -> {
        out.writeLeaf(kind, object);
        identityHashCount += kind instanceof ScalarKind || kind == Builtin.PRIMITIVE_ARRAY ? 0 : 1;
      }
    }
    depth--;
  }

  private void writeSequence(KeyTag tag, @Nullable Object[] elements) throws CodecException {
    out.writeTag(tag);
    out.writeVarLong(elements.length);
    for (Object element : elements) {
      writeObject(element, null);
    }
  }

  private void writeContainer(ContainerKind kind, Object container) throws CodecException {
    ContainerKind.checkComparator(container);
    @Nullable Object[] elements = kind.toArray(container);
    if (kind.isOrdered()) {
      writeSequence(kind.tag, elements);
      return;
    }
    out.writeTag(kind.tag);
    out.writeVarLong(elements.length);
    // All groups are written to the buffer before they are sorted, so that its size limit applies.
    var offsets = new ArrayList<Integer>();
    for (int i = 0; i < elements.length; i++) {
      if (i % kind.getGroupSize() == 0) {
        offsets.add(out.buffer.size());
      }
      writeObject(elements[i], null);
    }
    var groups = new ArrayList<byte[]>(offsets.size());
    offsets.reversed().forEach(offset -> groups.add(out.buffer.removeTail(offset)));
    groups.sort(Arrays::compareUnsigned);
    for (byte[] group : groups) {
      out.buffer.write(group, 0, group.length);
    }
  }

  private void writeFields(ObjectKind kind, Object object, @Nullable Owner owner)
      throws CodecException {
    var probe = new EqualsProbe(kind, object, owner);
    out.writeHeader(KeyTag.FIELDS, kind.getEqualityClassName());
    probe.dropIgnoredFields();
    probe.normalizeFields();
    if (perturbations != null) {
      probe.checkExact(perturbations);
    }
    int initialHashCount = identityHashCount;
    for (int index : kind.indexesByLabel) {
      if (probe.isSignificant(index)) {
        out.writeString(kind.labels.get(index));
        writeObject(probe.getValue(index), probe.createOwner(index));
      }
    }
    out.writeString("");
    if (probe.comparedHashIndex != EqualsProbe.NONE && identityHashCount > initialHashCount) {
      throw KeyClassifier.createRejection(
          kind.type,
          "compares the hash in its field %s, which an enum or class can make differ between JVMs"
              .formatted(kind.labels.get(probe.comparedHashIndex)));
    }
  }
}
