package dev.picket.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.internal.config.Settings;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.Codecs;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.zip.CRC32C;
import javax.tools.ToolProvider;

public final class CodecFixtures {
  public static final ClassLoader LOADER = CodecFixtures.class.getClassLoader();

  private CodecFixtures() {}

  public static Codecs createCodecs() {
    return createCodecs(LOADER);
  }

  public static Codecs createCodecs(ClassLoader loader) {
    return new Codecs(loader, null, List.of(), "");
  }

  /** Returns the converter of a cache of {@code valueType}. A setting is {@code name=value}. */
  public static ValueConverter createConverter(
      ClassLoader loader, Class<?> valueType, String... settings) {
    var properties = new Properties();
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      properties.setProperty("picket." + parts[0], parts[1]);
    }
    var loaded = Settings.load(URI.create("urn:codec"), loader, properties);
    return Codecs.fromSettings(loaded, loader)
        .forCache("cache", loaded.defaults(), valueType)
        .getValueConverter();
  }

  /** Prefixes {@code payload} with its checksum, combined with {@code checksumMask}. */
  public static byte[] createFrame(String codecName, byte[] payload, int checksumMask) {
    var crc = new CRC32C();
    crc.update(codecName.getBytes(UTF_8));
    crc.update(payload);
    return ByteBuffer.allocate(Integer.BYTES + payload.length)
        .putInt((int) crc.getValue() ^ checksumMask)
        .put(payload)
        .array();
  }

  public static Object decode(ValueConverter values, byte[] bytes) throws UndecodableException {
    return values.decode(bytes, 0, bytes.length);
  }

  /** Returns two copies of {@code value}: from its stored form, and from its encoded bytes. */
  @SuppressWarnings("unchecked")
  public static <T> List<T> createCopies(ValueConverter values, T value)
      throws UndecodableException {
    return List.of(
        (T) ValueConverter.toUserValue(values.toStoredForm(value)),
        (T) decode(values, values.encodeAndCopy(value).bytes()));
  }

  /** Copies {@code value} with standard Java serialization only. */
  public static Object copyWithJdk(Object value) throws IOException, ClassNotFoundException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  /** Compiles one release of an application whose public class is {@code App}. */
  public static URLClassLoader compileRelease(Path parent, String source) throws IOException {
    Path directory = Files.createTempDirectory(parent, "release");
    Path file = Files.writeString(directory.resolve("App.java"), source);
    String[] arguments = {"-proc:none", "-cp", directory.toString(), file.toString()};
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) != 0) {
      throw new IllegalArgumentException(source);
    }
    return new URLClassLoader(new URL[] {directory.toUri().toURL()}, LOADER);
  }

  /** Corrupts up to three ranges of {@code original}, some with extreme length values. */
  public static byte[] corruptBytes(byte[] original, Random random) {
    byte[] bytes = original.clone();
    for (int n = 1 + random.nextInt(3); n > 0; n--) {
      int offset = random.nextInt(bytes.length);
      int length = Math.min(bytes.length - offset, 1 + random.nextInt(12));
      switch (random.nextInt(5)) {
        case 0 -> bytes[offset] = (byte) random.nextInt();
        case 1 -> bytes[offset] ^= (byte) (1 << random.nextInt(8));
        case 2 -> bytes[offset] = (byte) (0x70 + random.nextInt(15));
        case 3 ->
            System.arraycopy(new byte[] {0x7F, -1, -1, -16}, 0, bytes, offset, Math.min(4, length));
        default ->
            System.arraycopy(
                original, random.nextInt(bytes.length - length + 1), bytes, offset, length);
      }
    }
    return random.nextInt(10) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
  }
}
