package dev.picket.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameworkSettingsTest {
  @TempDir Path directory;

  private Properties readSettings(
      String name, String text, Map<String, String> environment, String... profiles)
      throws IOException {
    return FrameworkSettings.read(
        Files.writeString(directory.resolve(name), text), List.of(profiles), environment);
  }

  @Test
  void resolvesQuarkusProfilesAndPlaceholders() throws IOException {
    String text =
        """
        picket.namespace=base
        %prod.picket.namespace=${app}-${STAGE:${UNSET:live}}
        %dev,test.picket.namespace=dev
        picket.redis.url=redis://${REDIS_HOST}:6379
        picket.redis.password=
        app=shop
        unrelated=${UNSET}
        """;

    assertThat(readSettings("a.properties", text, Map.of("REDIS_HOST", "r")))
        .isEqualTo(Map.of("picket.namespace", "shop-live", "picket.redis.url", "redis://r:6379"));
    assertThat(readSettings("a.properties", text, Map.of("PICKET_REDIS_URL", "redis://e"), "test"))
        .isEqualTo(Map.of("picket.namespace", "dev", "picket.redis.url", "redis://e"));
    assertThatThrownBy(() -> readSettings("a.properties", text, Map.of()))
        .hasMessageContaining("${REDIS_HOST} in picket.redis.url");
  }

  @Test
  void resolvesSpringDocumentsListsAndProfileFiles() throws IOException {
    Files.writeString(directory.resolve("a-eu.yml"), "picket.scylla.keyspace: eu");
    String text =
        """
        picket:
          namespace: 007
          scylla.contact-points: [a, b]
          caches:
            "[com.acme.Order]": {hard-ttl: 1h}
        ---
        spring.config.activate.on-profile: eu & !test
        picket.namespace: europe
        """;

    assertThat(readSettings("a.yml", text, Map.of()))
        .isEqualTo(
            Map.of(
                "picket.namespace",
                "007",
                "picket.scylla.contact-points",
                "a,b",
                "picket.caches.com.acme.Order.hard-ttl",
                "1h"));
    assertThat(readSettings("a.yml", text, Map.of("SPRING_PROFILES_ACTIVE", "eu")))
        .containsEntry("picket.namespace", "europe")
        .containsEntry("picket.scylla.keyspace", "eu");
  }

  @Test
  void ownFieldsAndEarlierSourcesWinInYamlMerge() throws IOException {
    String text =
        """
        first: &first {namespace: test, leases: off}
        second: &second {leases: on, max-memory: 1M}
        picket:
          namespace: prod
          <<: [*first, *second]
        """;

    assertThat(readSettings("a.yml", text, Map.of()))
        .isEqualTo(
            Map.of("picket.namespace", "prod", "picket.leases", "off", "picket.max-memory", "1M"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "picket.redis.url: redis://:ab${s3cret}@host",
        "picket.redis.password: 's3cret",
        "picket.redis.password: ${s3cret}",
        "picket.a: ${picket.a}",
        "picket: &a {b: *a}"
      })
  void invalidFileIsRejectedWithoutQuotingPassword(String text) {
    assertThatThrownBy(() -> readSettings("a.yaml", text, Map.of()))
        .isInstanceOf(CommandException.class)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void usageErrorsAndMissingSettingsHaveTheirExitCodes() {
    Reader input = new StringReader("");
    assertThat(CommandResult.runCommand(input, List.of("evict", "--help")).assertExitCode(0).out())
        .contains("--type", "--config");
    assertThat(
            CommandResult.runCommand(input, List.of("check", "redis://:s3cret and more@host"))
                .assertExitCode(2)
                .err())
        .doesNotContain("s3cret");
    CommandResult.runCommand(input, List.of()).assertExitCode(2);
    assertThat(
            CommandResult.runCommand(
                    input, List.of("caches", "-c", directory.resolve("no.conf").toString()))
                .assertExitCode(1)
                .err())
        .contains("no.conf");
  }
}
