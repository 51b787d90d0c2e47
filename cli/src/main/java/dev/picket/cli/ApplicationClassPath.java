package dev.picket.cli;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A class loader for the application's classes. Picket's own classes take precedence. */
final class ApplicationClassPath implements AutoCloseable {
  private static final Pattern NESTED_JAR = Pattern.compile("(?:BOOT|WEB)-INF/lib/[^/]+\\.jar");

  final URLClassLoader loader;
  private final List<Path> extractedJars;

  private ApplicationClassPath(List<URL> urls, List<Path> extractedJars) {
    loader =
        new URLClassLoader(urls.toArray(URL[]::new), ApplicationClassPath.class.getClassLoader());
    this.extractedJars = extractedJars;
  }

  /** {@code classPath} has the syntax of {@code java -cp}, including {@code directory/*}. */
  static ApplicationClassPath open(String classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    List<Path> extractedJars = new ArrayList<>();
    try {
      for (String element : classPath.split(File.pathSeparator, -1)) {
        for (Path path : expandElement(element)) {
          urls.add(path.toUri().toURL());
          if (!Files.isDirectory(path)) {
            addNestedEntries(path, urls, extractedJars);
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      new ApplicationClassPath(urls, extractedJars).close();
      throw e;
    }
    return new ApplicationClassPath(urls, extractedJars);
  }

  private static List<Path> expandElement(String element) throws IOException {
    Path path = Path.of(element.replaceFirst("\\*$", ""));
    if (!Files.exists(path)) {
      throw new CommandException(
          ExitCode.USAGE, "--class-path has '%s', which does not exist".formatted(element));
    }
    if (!element.endsWith("*")) {
      return element.isEmpty() ? List.of() : List.of(path);
    }
    try (Stream<Path> files = Files.list(path)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }

  /** A URL can name a directory in an archive, but not the content of a jar in one. */
  private static void addNestedEntries(Path archive, List<URL> urls, List<Path> extractedJars)
      throws IOException {
    try (var zip = new ZipFile(archive.toFile())) {
      for (String directory : List.of("BOOT-INF/classes/", "WEB-INF/classes/")) {
        if (zip.stream().anyMatch(entry -> entry.getName().startsWith(directory))) {
          urls.add(URI.create("jar:" + archive.toUri() + "!/" + directory).toURL());
        }
      }
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (NESTED_JAR.matcher(entry.getName()).matches()) {
          Path copy = Files.createTempFile("picket-", ".jar");
          extractedJars.add(copy);
          try (InputStream in = zip.getInputStream(entry);
              OutputStream out = Files.newOutputStream(copy)) {
            in.transferTo(out);
          }
          urls.add(copy.toUri().toURL());
        }
      }
    } catch (ZipException _) {
      throw new CommandException(
          ExitCode.USAGE,
          "--class-path has '%s', which is not a jar or a directory".formatted(archive));
    }
  }

  @Override
  public void close() throws IOException {
    loader.close();
    for (Path jar : extractedJars) {
      Files.deleteIfExists(jar);
    }
  }
}
