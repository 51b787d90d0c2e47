package dev.picket.internal.copy;

import static dev.picket.internal.copy.ValueFraming.CHECKSUM_BYTES;

import dev.picket.ValueCodec;
import dev.picket.internal.config.Compression;
import dev.picket.internal.json.JsonCodec;
import dev.picket.internal.memory.HeapSizes;
import dev.picket.internal.memory.Weigher;
import dev.picket.internal.serial.BoundedByteArrayOutputStream;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.DepthLimit;
import dev.picket.internal.serial.JavaSerialization;
import dev.picket.internal.serial.PojoDescriptors;
import dev.picket.internal.serial.SerializedGraph;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.util.ImmutableTypes;
import dev.picket.internal.util.Reflection;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Callable;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Converts values to and from their stored form in memory and their row bytes. Thread-safe. */
public final class ValueConverter {
  /** The maximum length of the result of {@link #encode}. */
  public static final int MAX_BYTES = 12 << 20;

  // A simple value of this size cannot reach the hash cost limit when it is decoded.
  private static final int MAX_UNVERIFIED_BYTES = 1 << 20;

  private final ValueCodec codec;
  private final ValueFraming framing;
  private final ClassLoader loader;
  private final @Nullable PojoDescriptors pojoDescriptors;
  private final CopyPlanner planner;
  private final Weigher weigher;

  public ValueConverter(ValueCodec codec, ClassLoader loader) {
    this(codec, loader, JdkCopyPlans.INSTANCE);
  }

  ValueConverter(ValueCodec codec, ClassLoader loader, JdkCopyPlans jdkPlans) {
    this.codec = codec;
    this.loader = loader;
    pojoDescriptors = codec instanceof JavaSerialization java ? java.pojoDescriptors() : null;
    planner = new CopyPlanner(pojoDescriptors, jdkPlans);
    weigher = new Weigher();
    framing = new ValueFraming(codec, Compression.NONE);
  }

  private ValueConverter(ValueConverter base, ValueCodec codec, Compression compression) {
    this.codec = codec;
    loader = base.loader;
    pojoDescriptors = base.pojoDescriptors;
    planner = base.planner;
    weigher = base.weigher;
    framing = new ValueFraming(codec, compression);
  }

  /** Returns a converter that shares this one's codec and metadata. */
  public ValueConverter withCompression(Compression compression) {
    return new ValueConverter(this, codec, compression);
  }

  /** Returns a converter that encodes with {@code json}, and copies as this one does. */
  public ValueConverter withJsonCodec(JsonCodec json) {
    return new ValueConverter(this, json, Compression.NONE);
  }

  /**
   * Returns {@code value} or its equal if it is deeply immutable, and otherwise a snapshot of it.
   *
   * @throws CacheException if {@code value} cannot be copied
   */
  public Object toStoredForm(Object value) {
    if (ImmutableTypes.isCommon(value)) {
      return value;
    }
    // A local cache accepts and returns the same values as a shared one.
    return codec instanceof JsonCodec
        ? toStoredFormOfDecoded(verifyPayload(encodePayload(value).bytes(), value))
        : callOrReject(value, () -> createSnapshot(value));
  }

  /** As {@link #toStoredForm}, for a result of {@link #decode}. */
  public Object toStoredFormOfDecoded(Object value) {
    return ImmutableTypes.isCommon(value)
        ? value
        : callOrReject(value, () -> createSnapshot(value));
  }

  /** Returns a new copy if {@code storedValue} is a snapshot, and otherwise {@code storedValue}. */
  public static Object toUserValue(Object storedValue) {
    return storedValue instanceof ValueSnapshot snapshot ? snapshot.newCopy() : storedValue;
  }

  /** Estimates the heap bytes of a stored form, a key or any other object. */
  public int weigh(Object storedValue) {
    return storedValue instanceof ValueSnapshot snapshot
        ? snapshot.weight
        : HeapSizes.saturate(weigher.weigh(storedValue));
  }

  /**
   * Returns bytes that {@link #decode} accepts.
   *
   * @param storedValue a value or its snapshot; a simple snapshot avoids the verifying decode
   * @throws CacheException if the value cannot be encoded, or exceeds a limit
   */
  public byte[] encode(Object storedValue) {
    Object value = toUserValue(storedValue);
    return verifyAndFrame(encodePayload(value), value, storedValue);
  }

  /** A value's stored form for memory, and its bytes for a row. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and the caller owns the bytes.
  public record EncodedValue(Object storedValue, byte[] bytes) {}

  /** Combines {@link #encode} and {@link #toStoredForm}. */
  public EncodedValue encodeAndCopy(Object value) {
    // Encoding comes first, so that a value above MAX_BYTES is rejected before it is copied.
    Payload payload = encodePayload(value);
    if (codec instanceof JsonCodec) {
      // The writer keeps what every other instance will decode.
      Object storedValue = toStoredFormOfDecoded(verifyPayload(payload.bytes(), value));
      return new EncodedValue(storedValue, framing.createFrame(payload.bytes()));
    }
    Object storedValue = toStoredForm(value);
    return new EncodedValue(storedValue, verifyAndFrame(payload, value, storedValue));
  }

  /** The codec's output, which follows room for the checksum in {@code bytes}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Payload(byte[] bytes, boolean areClassesAllowed) {}

  private Payload encodePayload(Object value) {
    var buffer = new BoundedByteArrayOutputStream(MAX_BYTES);
    try {
      boolean areClassesAllowed = callOrReject(value, () -> writeValue(value, buffer));
      return new Payload(callOrReject(value, buffer::toByteArray), areClassesAllowed);
    } catch (CacheException e) {
      throw buffer.hasOverflowed() ? new ValueTooLargeException(e) : e;
    }
  }

  private byte[] verifyAndFrame(Payload payload, Object value, Object storedValue) {
    boolean isKnownDecodable =
        storedValue instanceof CopyTemplate template
            ? payload.areClassesAllowed()
                && template.isSimple
                && payload.bytes().length <= MAX_UNVERIFIED_BYTES
            : value instanceof String && codec instanceof JavaSerialization;
    // Only decoding finds every rejection, and a row that is rejected would be a permanent miss.
    if (!isKnownDecodable) {
      var _ = verifyPayload(payload.bytes(), value);
    }
    return framing.createFrame(payload.bytes());
  }

  /** Returns whether decoding is known to accept all classes in {@code value}. */
  private boolean writeValue(Object value, OutputStream out) throws IOException {
    out.write(new byte[CHECKSUM_BYTES]);
    if (codec instanceof JavaSerialization java) {
      return java.encodeAndCheckClasses(value, out);
    }
    codec.encode(value, out);
    return false;
  }

  private static <T> T callOrReject(Object value, Callable<T> task) {
    try {
      return task.call();
    } catch (Exception | StackOverflowError | LinkageError e) {
      throw createRejection(value, e);
    }
  }

  /** Returns a result of {@link #encode} with {@code stamp}, unless the codec is a custom one. */
  public byte[] appendStamp(byte[] encoded, WriteStamp stamp) {
    return framing.appendStamp(encoded, stamp);
  }

  /** Returns the bytes that {@link #decode} would pass to the codec. */
  public byte[] extractPayload(byte[] bytes, int offset, int length) throws UndecodableException {
    try {
      return framing.extractPayload(bytes, offset, offset + length);
    } catch (CodecException e) {
      throw new UndecodableException(e);
    }
  }

  /** Returns a new object, which the caller owns. */
  public Object decode(byte[] bytes, int offset, int length) throws UndecodableException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    try {
      return decodePayload(framing.extractPayload(bytes, offset, offset + length));
    } catch (Exception | LinkageError | AssertionError | VirtualMachineError e) {
      // An application's readObject method can fail in any of these ways on malformed bytes.
      throw new UndecodableException(e);
    }
  }

  private Object createSnapshot(Object value) throws IOException, ClassNotFoundException {
    Object templateOrValue = CopyTemplateBuilder.buildTemplate(value, planner);
    if (Reflection.isSame(templateOrValue, value)) {
      return value;
    }
    // The bytes are decoded once here, so that a value that cannot be copied fails its write.
    if (pojoDescriptors == null) {
      var buffer = new ByteArrayOutputStream();
      codec.encode(value, buffer);
      byte[] bytes = buffer.toByteArray();
      decodePayload(bytes.clone());
      return ValueSnapshot.ofDecoder(48L + bytes.length, () -> decodePayload(bytes.clone()));
    }
    // The JSON codec has verified each record's constructor while decoding it.
    if (templateOrValue instanceof CopyTemplate template
        && (!template.needsVerification || codec instanceof JsonCodec)) {
      return template;
    }
    var serialized = SerializedGraph.of(value, pojoDescriptors);
    requireValue(serialized.readAndVerify(value));
    return templateOrValue == null
        ? ValueSnapshot.ofDecoder(serialized.getWeight(), serialized::read)
        : templateOrValue;
  }

  private Object decodePayload(byte[] payload) throws IOException, ClassNotFoundException {
    return requireValue(codec.decode(payload, loader));
  }

  /** Returns the value that {@code bytes} decode to, or rejects {@code original}. */
  private Object verifyPayload(byte[] bytes, Object original) {
    byte[] payload = Arrays.copyOfRange(bytes, CHECKSUM_BYTES, bytes.length);
    return callOrReject(
        original,
        () ->
            codec instanceof JavaSerialization java
                ? requireValue(java.verify(payload, original))
                : decodePayload(payload));
  }

  private static Object requireValue(@Nullable Object value) throws CodecException {
    if (value == null) {
      throw new CodecException("it decodes to null");
    }
    return value;
  }

  private static CacheException createRejection(Object value, Throwable cause) {
    String reason =
        switch (cause) {
          case CodecException _ -> cause.getMessage();
          case StackOverflowError _ -> DepthLimit.MESSAGE;
          default -> "encoding or decoding it failed with " + cause;
        };
    return new CacheException(
        "Cannot store a value of %s: %s".formatted(value.getClass().getTypeName(), reason), cause);
  }
}
