package dev.picket.internal.config;

import static dev.picket.internal.config.SettingsFixtures.LOADER;
import static dev.picket.internal.config.SettingsFixtures.assertRejected;
import static dev.picket.internal.config.SettingsFixtures.loadShared;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.RedisCredentialsSupplier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The formats of a password file, and the settings that name a source of credentials. */
class PasswordFileTest {
  private static final String PASSWORD = " s3cret é ";

  @TempDir private Path directory;

  private static RedisCredentialsSupplier createSupplier(Path file) {
    return loadShared("redis.password-file=" + file)
        .redis()
        .credentialsSource()
        .createSupplier(LOADER);
  }

  private Path writeFile(byte[] content) throws IOException {
    return Files.write(directory.resolve("password"), content);
  }

  @Test
  void ignoresLineEndingsAndByteOrderMarks() throws Exception {
    for (String ending : List.of("", "\n", "\r\n", "\r", "\r\n \r\n")) {
      String marked = "\uFEFF" + PASSWORD + ending;
      for (byte[] content :
          List.of(
              (PASSWORD + ending).getBytes(UTF_8),
              marked.getBytes(UTF_8),
              marked.getBytes(UTF_16LE),
              marked.getBytes(UTF_16BE))) {
        var credentials = createSupplier(writeFile(content)).getCredentials();
        assertThat(credentials.password()).isEqualTo(PASSWORD);
        assertThat(credentials.toString()).doesNotContain("s3cret");
      }
    }
  }

  @Test
  void invalidFileIsRejectedWithoutItsContent() throws IOException {
    assertFileRejected(directory.resolve("absent"), "does not exist");
    assertFileRejected(directory, "is not a regular file");
    assertFileRejected(writeFile(new byte[0]), "is empty");
    assertFileRejected(writeFile("\uFEFF\r\n".getBytes(UTF_8)), "is empty");
    assertFileRejected(writeFile("user\ns3cret\n".getBytes(UTF_8)), "one line, not 2");
    assertFileRejected(writeFile(PASSWORD.getBytes(ISO_8859_1)), "UTF-8");
    assertFileRejected(writeFile("s3cret".repeat(11_000).getBytes(UTF_8)), "larger than 65536");
  }

  private static void assertFileRejected(Path file, String problem) {
    assertRejected(() -> createSupplier(file))
        .withMessageContainingAll("picket.redis.password-file", file.toString(), problem)
        .withMessageNotContaining("s3cret")
        .withNoCause();
  }

  @Test
  void sourceReplacesPasswordInUrl() {
    for (String url : List.of("redis://u@h", "redis://u:old@h")) {
      var redis = loadShared("redis.url=" + url, "redis.credentials-supplier=a.B").redis();
      assertThat(redis.user()).isEqualTo("u");
      assertThat(redis.password()).isNull();
    }
  }

  @Test
  void twoSourcesAreRejected() {
    for (String prefix : List.of("redis.", "redis.sentinel-")) {
      assertRejected(() -> loadShared(prefix + "password=s3cret", prefix + "password-file=f"))
          .withMessageContainingAll(prefix + "password ", prefix + "password-file")
          .withMessageNotContaining("s3cret");
      assertRejected(
              () -> loadShared(prefix + "password-file=f", prefix + "credentials-supplier=a.B"))
          .withMessageContainingAll(prefix + "password-file", prefix + "credentials-supplier");
    }
  }
}
