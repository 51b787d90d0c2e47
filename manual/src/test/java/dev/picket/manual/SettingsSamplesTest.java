package dev.picket.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.picket.internal.config.Settings;
import dev.picket.manual.Page.Sample;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Calls the internal settings validation, since a manager would connect to the servers that the
 * samples name.
 */
class SettingsSamplesTest {
  /** Fallback settings for a sample that shows only some of the shared-mode settings. */
  private static final String SHARED_MODE_DEFAULTS =
      """
      picket.namespace = sample
      picket.redis.url = "redis://127.0.0.1"
      picket.scylla.contact-points = "127.0.0.1"
      """;

  @TempDir Path directory;

  @TestFactory
  List<DynamicTest> everyHoconSampleLoads() throws IOException {
    return requireNonEmpty(
        getSamples("hocon").map(sample -> createLoadTest(sample, "conf", sample.text())));
  }

  @TestFactory
  List<DynamicTest> everyPropertiesSampleLoads() throws IOException {
    return requireNonEmpty(
        getSamples("properties")
            .filter(sample -> !extractPicketLines(sample).isEmpty())
            .map(sample -> createLoadTest(sample, "properties", extractPicketLines(sample))));
  }

  private static List<DynamicTest> requireNonEmpty(Stream<DynamicTest> tests) {
    List<DynamicTest> all = tests.toList();
    assertThat(all).as("samples in the documentation").isNotEmpty();
    return all;
  }

  @Test
  void findsUnknownNamesBadValuesAndMissingServers() {
    assertThatThrownBy(() -> loadSettings("conf", "picket.defaults.hard-tll = 1h"))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("hard-tll");
    assertThatThrownBy(() -> loadSettings("properties", "picket.defaults.hard-ttl=soon"))
        .hasMessageContaining("hard-ttl");
    assertThatThrownBy(() -> loadSettings("conf", "picket.namespace = shop"))
        .hasMessageContaining("redis.url");
  }

  private static Stream<Sample> getSamples(String language) throws IOException {
    return Page.readAll().stream().flatMap(page -> page.getSamples(language).stream());
  }

  /**
   * Returns the {@code picket.} lines of {@code sample}, without Quarkus or MicroProfile profile
   * prefixes.
   */
  private static String extractPicketLines(Sample sample) {
    return sample
        .text()
        .lines()
        .map(line -> line.replaceFirst("^%\\w+\\.", ""))
        .filter(line -> line.startsWith("picket."))
        .collect(Collectors.joining("\n"));
  }

  private DynamicTest createLoadTest(Sample sample, String extension, String text) {
    return dynamicTest(
        sample.toString(),
        () ->
            assertThatCode(() -> loadSettings(extension, text))
                .as("%s", sample)
                .doesNotThrowAnyException());
  }

  private void loadSettings(String extension, String text) throws IOException {
    Files.writeString(
        directory.resolve("application.conf"),
        text.contains("namespace") ? "" : SHARED_MODE_DEFAULTS);
    Path file = Files.writeString(directory.resolve("sample." + extension), text);
    try (var loader =
        new URLClassLoader(new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
      Settings.load(file.toUri(), loader, new Properties());
    }
  }
}
