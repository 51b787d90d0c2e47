package dev.picket.internal.key.encoder;

import dev.picket.KeyEncoder;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import javax.security.auth.x500.X500Principal;

/** Encoders for the classes of {@code java.base} that occur in keys and are not scalars. */
public final class JdkKeyEncoders {
  public static final List<KeyEncoder<?, ?>> ALL =
      List.of(
          BuiltinKeyEncoder.of(
              Optional.class,
              optional -> ((Optional<?>) optional).stream().toList(),
              content -> content.stream().findAny()),
          BuiltinKeyEncoder.of(
              OptionalInt.class,
              optional -> optional.stream().boxed().toList(),
              content -> content.stream().mapToInt(Integer::intValue).findAny()),
          BuiltinKeyEncoder.of(
              OptionalLong.class,
              optional -> optional.stream().boxed().toList(),
              content -> content.stream().mapToLong(Long::longValue).findAny()),
          BuiltinKeyEncoder.of(
              OptionalDouble.class,
              optional -> optional.stream().boxed().toList(),
              content -> content.stream().mapToDouble(Double::doubleValue).findAny()),
          new BuiltinKeyEncoder<X500Principal, byte[]>(
              X500Principal.class,
              principal -> principal.getName(X500Principal.CANONICAL),
              X500Principal::getEncoded,
              X500Principal::new),
          BuiltinKeyEncoder.of(Charset.class, Charset::name, Charset::forName),
          BuiltinKeyEncoder.of(Path.class, JdkKeyEncoders::encodePath, Path::of),
          BuiltinKeyEncoder.of(ByteBuffer.class, JdkKeyEncoders::encodeBuffer, ByteBuffer::wrap),
          BuiltinKeyEncoder.of(
              Method.class, JdkKeyEncoders::encodeMethod, JdkKeyEncoders::decodeMethod));

  private JdkKeyEncoders() {}

  private static String encodePath(Path path) {
    if (!path.getFileSystem().equals(FileSystems.getDefault())) {
      throw new IllegalArgumentException("a Path must belong to the default file system");
    }
    return path.toString();
  }

  private static byte[] encodeBuffer(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(buffer.position(), bytes);
    return bytes;
  }

  private static List<Object> encodeMethod(Method method) {
    return List.of(
        method.getDeclaringClass(),
        method.getName(),
        method.getReturnType(),
        List.of(method.getParameterTypes()));
  }

  private static Method decodeMethod(List<Object> signature) {
    for (Method method : ((Class<?>) signature.getFirst()).getDeclaredMethods()) {
      if (encodeMethod(method).equals(signature)) {
        return method;
      }
    }
    throw new IllegalArgumentException("No method has the signature " + signature);
  }
}
