package dev.picket.example.payara;

import static dev.picket.example.payara.PayaraMicro.TARGET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.picket.testkit.ExampleApp;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The example with the {@code transactions} package, H2 and Hibernate, on shared servers. */
class TransactionsTest {
  @TempDir private static Path directory;
  private static ExampleApp app;

  @BeforeAll
  static void startPayara() throws IOException {
    Path war = directory.resolve("shop");
    Path classes = war.resolve("WEB-INF/classes");
    PayaraMicro.copyDirectory(TARGET.resolve("prices"), war);
    PayaraMicro.copyDirectory(TARGET.resolve("hibernate-libraries"), war.resolve("WEB-INF/lib"));
    PayaraMicro.copyDirectory(Path.of("src/test/transactions"), war.resolve("WEB-INF"));
    PayaraMicro.copyPackage("transactions", classes);
    // Not system properties, which Hibernate would find without the application's manager.
    Path config = classes.resolve("META-INF/microprofile-config.properties");
    try (var writer = Files.newBufferedWriter(config, StandardOpenOption.APPEND)) {
      Servers.shared().settings().store(writer, null);
    }
    app =
        ExampleApp.start(
            PayaraMicro.WITHOUT_HAZELCAST.createCommand(war, PayaraMicro.FAST_STARTUP_OPTIONS),
            new Properties());
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> runScenario("readAndCommit", "ejb", "local"), "[new, new]"::equals);
  }

  @AfterAll
  static void stopPayara() {
    app.close();
  }

  /** The last read runs after the transaction. Its value starts with "miss" on a cache miss. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          remove             | [old, old, new, miss new] | [old, old, new, miss new]
          removeAll          | [old, old, new, miss new] | [old, old, new, miss new]
          readAndCommit      | [new, new]                | [new, miss new]
          readAndRollBack    | [new, miss old]           | [new, miss old]
          putAndCommit       | [old, new, new]           | [old, new, new]
          putAndRollBack     | [old, new, miss old]      | [old, new, miss old]
          snapshot           | [old, miss new]           | [old, miss new]
          requiresNew        | [old, new, new]           | [old, new, new]
          rollBackInsideRead | [new, miss old]           |
          commitInsideRemove | [old, new, miss new]      |
          commitInsidePut    | [old, new, new]           |
          rollBackInsidePut  | [miss old]                |
          rollBackAfterPut   | [miss old]                |
          invalidateTag      | [old, old, new, miss new] | [old, old, new, miss new]
          rollBackAfterInvalidateTag | [new, miss old]   | [new, miss old]
          commitInsideInvalidateTag  | [old, new, miss new] |
          """)
  void noReadGetsOlderOrUncommittedData(
      String scenario, String expected, String expectedWithResourceTransaction) {
    SoftAssertions.assertSoftly(softly -> {
      for (String database : List.of("local", "xa")) {
        for (String transaction : List.of("transactional", "ejb", "injected")) {
          softly
              .assertThat(runScenario(scenario, transaction, database))
              .as("%s, %s", transaction, database)
              .isEqualTo(expected);
        }
        if (expectedWithResourceTransaction != null) {
          softly
              .assertThat(runScenario(scenario, "resource", database))
              .as("resource, %s", database)
              .isEqualTo(expectedWithResourceTransaction);
        }
      }
    });
  }

  @Test
  void hibernateRunsOnTheApplicationsManager() {
    assertThat(app.get("/hibernate")).isEqualTo("[shared, 0, true, 200, true]");
    assertThat(app.log()).containsOnlyOnce("Picket is ");
  }

  private static String runScenario(String name, String transaction, String database) {
    return app.get(
        "/scenario?name=%s&transaction=%s&database=%s".formatted(name, transaction, database));
  }
}
