package dev.picket.internal.config;

import static dev.picket.internal.config.SettingsFixtures.LOADER;
import static dev.picket.internal.config.SettingsFixtures.NO_FILE;
import static dev.picket.internal.config.SettingsFixtures.assertRejected;
import static dev.picket.internal.config.SettingsFixtures.createProperties;
import static dev.picket.internal.config.SettingsFixtures.load;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigSourcesTest {
  @TempDir Path directory;

  private URI writeFile(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text).toUri();
  }

  private URLClassLoader createClassLoader() throws IOException {
    return new URLClassLoader(new URL[] {directory.toUri().toURL()}, null);
  }

  @Test
  void sourcesApplyInOrderOfPrecedence() throws IOException {
    writeFile(
        "application.conf",
        """
        picket { namespace = application, redis.url = "redis://application" }
        picket.scylla { contact-points = [application], keyspace = application }
        picket.scylla.local-datacenter = application
        """);
    URI file =
        writeFile(
            "named.conf",
            """
            picket { namespace = file, redis.url = "redis://file" }
            picket.scylla { contact-points = file, keyspace = file }
            """);
    var environment =
        Map.of(
            "PICKET_NAMESPACE", "environment",
            "PICKET_REDIS_URL", "redis://environment",
            "PICKET_SCYLLA_CONTACT_POINTS", "environment",
            "PICKET_SERVICE_HOST", "ignored");
    var system = createProperties("namespace=system", "redis.url=redis://system");
    try (var loader = createClassLoader()) {
      var sharedMode =
          Settings.read(
                  ConfigSources.merge(
                      file, loader, createProperties("namespace=given"), system, environment))
              .sharedMode();
      assertThat(sharedMode.namespace()).isEqualTo("given");
      assertThat(sharedMode.redis().addresses()).hasToString("[system:6379]");
      assertThat(sharedMode.scylla().contactPoints()).hasToString("[environment:9042]");
      assertThat(sharedMode.scylla().keyspace()).isEqualTo("file");
      assertThat(sharedMode.scylla().localDatacenter()).isEqualTo("application");
      assertThat(sharedMode.scylla().replicationFactor()).isEqualTo(3);
    }
  }

  @Test
  void errorNamesVariableOrLine() throws IOException {
    var empty = new Properties();
    var environment = Map.of("PICKET_NAMESPACE", "n");
    assertRejected(
            () -> Settings.read(ConfigSources.merge(NO_FILE, LOADER, empty, empty, environment)))
        .withMessageContaining("environment variable PICKET_NAMESPACE");
    URI file = writeFile("typo.conf", "picket {\n  lease = off\n}");
    assertRejected(() -> load(file)).withMessageContainingAll("typo.conf: 2", "picket.leases");
  }

  @Test
  void resolvesEverySupportedUriForm() throws IOException {
    String text = "picket.max-memory = 1K";
    URI file = writeFile("my picket.conf", text);
    writeFile("p.conf", text);
    Path jar = directory.resolve("app.jar");
    try (var zip = new ZipOutputStream(Files.newOutputStream(jar))) {
      zip.putNextEntry(new ZipEntry("p.conf"));
      zip.write(text.getBytes(UTF_8));
    }
    try (var loader = createClassLoader()) {
      for (Object uri :
          List.of(
              file,
              file + "#second",
              file.getRawPath(),
              writeFile("p.cfg", text),
              writeFile("p.json", "{\"picket\": {\"max-memory\": 1024}}"),
              "jar:" + jar.toUri() + "!/p.conf",
              "classpath:p.conf",
              "classpath:/my%20picket.conf",
              "p.conf")) {
        assertThat(load(URI.create(uri.toString()), loader, new Properties()).maxMemory())
            .as("%s", uri)
            .isEqualTo(1024);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "absent.conf",
        "classpath:absent.conf",
        "file:absent.conf",
        "file:/absent/picket",
        "jar:file:/absent.jar!/p.conf"
      })
  void errorNamesMissingFile(String uri) {
    assertRejected(() -> load(URI.create(uri)))
        .withMessageContaining(uri.substring(uri.indexOf("absent")));
  }

  @Test
  void otherUrisLoadNoFile() {
    for (Object uri : List.of("orders", "com.acme.Cache", "urn:x", "", directory.toUri())) {
      assertThat(load(URI.create(uri.toString()))).isEqualTo(load(NO_FILE));
    }
  }

  @Test
  void fileWithoutPicketBlockIsRejected() throws IOException {
    URI file = writeFile("p.conf", "max-memory = 1K");
    assertRejected(() -> load(file)).withMessageContainingAll("p.conf", "picket { }");
  }

  @Test
  void supportsHoconIncludesAndSubstitutions() throws IOException {
    writeFile("more.conf", "picket.key-encoders += a.B");
    URI file =
        writeFile(
            "p.conf",
            """
            include "more.conf"
            foreign = ${not.defined}
            size = 2K
            picket {
              max-memory = ${size}
              max-memory = ${?NOT_DEFINED_EITHER}
              key-encoders += a.C
              value-codec = ${hidden.by.a.property}
              defaults.hard-ttl = 1h
              caches.empty {}
              caches."a.b" { hard-ttl = null }
            }
            """);
    var settings = load(file, LOADER, createProperties("value-codec=x", "caches.a.b.shared=off"));
    assertThat(settings.maxMemory()).isEqualTo(2048);
    assertThat(settings.keyEncoders()).containsExactly("a.B", "a.C");
    assertThat(settings.caches()).containsOnlyKeys("empty", "a.b");
    assertThat(settings.getCacheSettings("a.b").hardTtl()).isEmpty();
    assertThat(settings.getCacheSettings("a.b").shared()).isFalse();
  }

  @Test
  void unquotedDottedCacheNameIsRejectedWithAdvice() throws IOException {
    URI file = writeFile("p.conf", "picket.caches.com.acme.Order.max-memory = 1M");
    assertRejected(() -> load(file)).withMessageContaining("Quote a cache name");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "picket.redis.password = s3cret@x",
        "picket.redis.password = \"s3cret",
        "picket.redis.password = a${s3cret}",
        "picket.redis.password = s3cret [x]",
        "picket.redis.password = a,s3cret",
        "picket.redis.url = redis://:s3cret@h",
        "picket.redis = \"redis://:s3cret@h\"",
        "picket.redis.pasword = s3cret"
      })
  void syntaxErrorNamesLineAndOmitsPassword(String line) throws IOException {
    URI file = writeFile("p.conf", line);
    assertRejected(() -> load(file))
        .withMessageContaining("p.conf: 1")
        .withMessageNotContaining("s3cret")
        .withNoCause();
  }

  @ParameterizedTest
  @ValueSource(strings = {"p.conf", "p.properties", "P.PROPERTIES"})
  void acceptsByteOrderMarkAndCrLfButOnlyUtf8(String name) throws IOException {
    String text = "picket.caches.café.shared = off  \r\npicket.max-memory = 1K\r\n";
    var settings = load(writeFile(name, "\uFEFF" + text));
    assertThat(settings.getCacheSettings("café").shared()).isFalse();
    assertThat(settings.maxMemory()).isEqualTo(1024);

    for (var charset : List.of(ISO_8859_1, UTF_16)) {
      URI file = Files.writeString(directory.resolve(name), text, charset).toUri();
      assertRejected(() -> load(file)).withMessageContaining("save it as UTF-8");
    }
  }
}
