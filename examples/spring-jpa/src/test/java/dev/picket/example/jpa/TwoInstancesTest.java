package dev.picket.example.jpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.picket.testkit.ExampleApp;
import dev.picket.testkit.Servers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.h2.tools.Server;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class TwoInstancesTest {
  private static final String SELECT_COUNT =
      """
      select coalesce(sum(execution_count), 0) from information_schema.query_statistics
      where sql_statement like 'select % from product %' and sql_statement not like '%information_schema%'\
      """;

  @AutoClose
  private final Connection database =
      DriverManager.getConnection(
          "jdbc:h2:mem:catalog;QUERY_STATISTICS=TRUE;INIT=runscript from 'classpath:schema.sql'");

  // The build sets h2.bindAddress to loopback.
  @AutoClose("stop")
  private final Server server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();

  TwoInstancesTest() throws SQLException {}

  /** Passes the settings as Spring properties, which Hibernate cannot read by itself. */
  private ExampleApp startInstance(Properties settings) {
    return ExampleApp.start(
        (port, _) ->
            List.of(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                Path.of("target", "catalog.jar").toAbsolutePath().toString(),
                "--server.port=" + port,
                "--spring.datasource.url=jdbc:h2:tcp://127.0.0.1:%d/mem:catalog"
                    .formatted(server.getPort()),
                "--spring.datasource.username=",
                "--spring.application.json=" + toJson(settings)),
        new Properties());
  }

  private static String toJson(Properties settings) {
    return new JsonMapper().writeValueAsString(settings);
  }

  private long countSelects() throws SQLException {
    try (var statement = database.createStatement();
        var result = statement.executeQuery(SELECT_COUNT)) {
      result.next();
      return result.getLong(1);
    }
  }

  /** Reads through the cached method, the entity region and the query cache. */
  private static void assertPrice(ExampleApp app, long price) {
    String product = "{\"id\":1,\"price\":%d}".formatted(price);
    assertThat(app.getPrice(1)).isEqualTo(price);
    assertThat(app.get("/products/1")).isEqualTo(product);
    assertThat(app.get("/products")).isEqualTo("[" + product + "]");
  }

  private void waitUntilCached(ExampleApp app, long price) {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> {
          long before = countSelects() + app.getComputationCount();
          assertPrice(app, price);
          return countSelects() + app.getComputationCount() == before;
        });
  }

  @Test
  void updateOnOneInstanceIsReadOnTheOther() throws SQLException {
    Properties settings = Servers.shared().settings();
    try (var first = startInstance(settings);
        var second = startInstance(settings)) {
      for (long price = 100; price < 104; price++) {
        (price % 2 == 0 ? first : second).setPrice(1, price);
        waitUntilCached(first, price);
        waitUntilCached(second, price);
      }

      assertThat(countSelects()).isPositive();
      assertThat(first.get("/actuator/health")).contains("\"redis\":\"up\"");
      for (String cache : List.of("prices", "products", "default-query-results-region")) {
        assertThat(first.get("/actuator/metrics/picket.cache.hits?tag=cache:" + cache))
            .containsPattern("\"value\":[1-9]");
      }
    }
  }
}
