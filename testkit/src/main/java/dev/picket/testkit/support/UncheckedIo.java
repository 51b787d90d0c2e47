package dev.picket.testkit.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;

/** File and resource operations that rethrow checked exceptions as unchecked ones. */
public final class UncheckedIo {
  private UncheckedIo() {}

  /** An operation with a result, which may throw checked exceptions. */
  public interface Call<T> {
    T call() throws IOException, InterruptedException, GeneralSecurityException;
  }

  /** An operation without a result, which may throw checked exceptions. */
  public interface Action {
    void run() throws IOException, InterruptedException, GeneralSecurityException;
  }

  public static <T> T get(Call<T> call) {
    try {
      return call.call();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static void run(Action action) {
    get(() -> {
      action.run();
      return action;
    });
  }

  /**
   * Reads the resource {@code name}, which is absolute or relative to {@code dev/picket/testkit}.
   */
  public static byte[] readResource(String name) {
    String path = name.startsWith("/") ? name : "/dev/picket/testkit/" + name;
    return get(() -> {
      try (InputStream in = UncheckedIo.class.getResourceAsStream(path)) {
        return requireNonNull(in, "Resource " + path + " is missing: build the test kit with Maven")
            .readAllBytes();
      }
    });
  }

  public static String readResourceText(String resource) {
    return new String(readResource(resource), UTF_8);
  }

  public static Path writeFile(Path file, byte[] content) {
    return get(() -> {
      Files.createDirectories(file.getParent());
      return Files.write(file, content);
    });
  }

  public static Path writeFile(Path file, String content) {
    return writeFile(file, content.getBytes(UTF_8));
  }

  /**
   * Deletes {@code root} with {@code rm -rf}, which tolerates a child's reaper deleting the same
   * files concurrently.
   */
  public static void deleteRecursively(Path root) {
    run(() -> new ProcessBuilder("rm", "-rf", root.toString()).start().waitFor());
  }

  /** Returns the path of a tool of the running JDK, such as {@code java} or {@code keytool}. */
  public static String getJdkToolPath(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }
}
