package dev.picket.internal.key;

import dev.picket.KeyEncoder;
import dev.picket.internal.key.StoredKeyWriter.Mode;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.JavaSerialization;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.util.ImmutableTypes;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import javax.cache.CacheException;

/**
 * Copies, digests, encodes and decodes keys. Thread-safe.
 *
 * <p>Keys with the same digest are one entry, but may be unequal: see {@link KeyEquality}.
 */
public final class KeyCodec {
  /** The maximum size of an encoded key. */
  public static final int MAX_BYTES = 64 << 10;

  static final int MAX_DEPTH = 64;

  private final KeyClassifier classifier;
  private final KeyCopier copier;
  private final KeyEquality equality;

  private final JavaSerialization serialization;

  public KeyCodec(List<KeyEncoder<?, ?>> encoders, JavaSerialization serialization) {

    this.serialization = serialization;
    classifier = new KeyClassifier(encoders);
    copier = new KeyCopier(classifier);
    equality = new KeyEquality(classifier);
  }

  /**
   * Returns an equal key that no change to the original affects. It never throws: a key that no
   * copy would equal is returned as it is, except an array, whose content is copied.
   */
  public Object copyKey(Object key) {
    return ImmutableTypes.isCommon(key) ? key : copier.copyKey(key);
  }

  /**
   * Returns the digest that this key, and every key equal to it, has in every JVM.
   *
   * @throws CacheException if there is none, or the key exceeds a size or depth limit
   */
  public Digest computeDigest(Object key) {
    try {
      return Digest.sha256(CanonicalKeyWriter.writeChecked(key, classifier));
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw createRejection(key, e);
    }
  }

  /**
   * Returns bytes that {@link #decode} turns into a key with the same digest.
   *
   * @throws CacheException if there are none, or the key exceeds a size or depth limit
   */
  public byte[] encode(Object key) {
    Throwable failure = null;
    // Fields that equals ignores are stored if possible, but are no reason to reject the key.
    for (Mode mode : Mode.values()) {
      try {
        return encodeVerified(key, mode);
      } catch (IOException
          | ReflectiveOperationException
          | RuntimeException
          | StackOverflowError e) {
        failure = failure != null && mode == Mode.SERIALIZED ? failure : e;
      }
    }
    throw createRejection(key, Objects.requireNonNull(failure));
  }

  private byte[] encodeVerified(Object key, Mode mode)
      throws IOException, ReflectiveOperationException {
    byte[] bytes = new StoredKeyWriter(classifier, serialization, mode).writeKey(key);
    if (!ImmutableTypes.isCommon(key)) {
      Object decoded = new StoredKeyReader(bytes, classifier, serialization).readKey();
      if (!Arrays.equals(
              CanonicalKeyWriter.writeUnchecked(key, classifier),
              CanonicalKeyWriter.writeUnchecked(decoded, classifier))
          || !equality.areEqual(key, decoded, 1)) {
        throw KeyClassifier.createRejection(
            key.getClass(), "does not equal its decoded stored form");
      }
    }
    return bytes;
  }

  /**
   * Returns whether {@code storedKey}, from {@link #encode}, decodes to a key that {@link
   * #areEqual} to {@code key}. Returns false if it cannot be decoded.
   */
  public boolean isStoredKeyOf(byte[] storedKey, Object key) {
    try {
      return areEqual(key, decode(storedKey));
    } catch (UndecodableException _) {
      return false;
    }
  }

  /**
   * Returns whether two keys identify one entry, as {@link KeyEquality} defines it. Never throws:
   * keys that cannot be compared are unequal.
   */
  public boolean areEqual(Object key, Object other) {
    if (ImmutableTypes.isCommon(key)) {
      return key.equals(other);
    }
    try {
      return equality.areEqual(key, other, 1);
    } catch (IOException | RuntimeException | StackOverflowError _) {
      return false;
    }
  }

  /** Returns a new key, which the caller owns. */
  public Object decode(byte[] bytes) throws UndecodableException {
    try {
      return new StoredKeyReader(bytes, classifier, serialization).readKey();
    } catch (Exception | LinkageError | AssertionError | VirtualMachineError e) {
      // The input determines the arguments of application constructors and hashCode methods.
      throw new UndecodableException(e);
    }
  }

  static void checkDepth(int depth) throws CodecException {
    if (depth > MAX_DEPTH) {
      throw new CodecException(
          "its objects nest more than %d deep, or form a cycle; use a simpler key"
              .formatted(MAX_DEPTH));
    }
  }

  private static CacheException createRejection(Object key, Throwable cause) {
    String reason =
        cause instanceof CodecException
            ? cause.getMessage()
            : "encoding it fails with " + cause + "; " + KeyClassifier.ENCODER_HINT;
    return new CacheException(
        "Cannot use a key of %s in a shared cache: %s"
            .formatted(key.getClass().getTypeName(), reason),
        cause);
  }
}
