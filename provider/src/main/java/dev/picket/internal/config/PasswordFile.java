package dev.picket.internal.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.RedisCredentialsSupplier;
import dev.picket.RedisCredentialsSupplier.Credentials;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import javax.cache.CacheException;

/** A file whose only line is a password. No error message contains any of its content. */
public record PasswordFile(String setting, File file) implements CredentialsSource {
  private static final int MAX_SIZE_BYTES = 64 * 1024;
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  @Override
  public RedisCredentialsSupplier createSupplier(ClassLoader loader) {
    var _ = readPassword();
    return () -> new Credentials(null, readPassword());
  }

  /** Opens the path anew, so it follows a rename or a replaced symbolic link. */
  private String readPassword() {
    if (!file.isFile()) {
      throw createError(file.exists() ? "is not a regular file" : "does not exist");
    }
    List<String> lines;
    try (var in = new FileInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_SIZE_BYTES + 1);
      if (bytes.length > MAX_SIZE_BYTES) {
        throw createError("is larger than " + MAX_SIZE_BYTES + " bytes");
      }
      lines = decodeText(bytes).lines().filter(line -> !line.isBlank()).toList();
    } catch (CharacterCodingException _) {
      throw createError("is neither UTF-8 nor UTF-16 with a byte-order mark");
    } catch (IOException e) {
      throw createError("cannot be read: " + e.getMessage());
    }
    if (lines.size() != 1) {
      throw createError(lines.isEmpty() ? "is empty" : "must have one line, not " + lines.size());
    }
    return lines.getFirst();
  }

  private static String decodeText(byte[] bytes) throws CharacterCodingException {
    // A UTF-16 byte-order mark starts with 0xFE or 0xFF, which never occur in UTF-8.
    var charset = bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) >= 0xFE ? UTF_16 : UTF_8;
    String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
  }

  private CacheException createError(String problem) {
    return new CacheException(
        "%s names %s, which %s".formatted(setting, file.getAbsolutePath(), problem));
  }
}
