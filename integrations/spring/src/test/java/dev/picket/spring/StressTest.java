package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.Servers;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import org.h2.engine.SysProperties;
import org.h2.tools.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * Two JVMs read and update one table through Spring's annotations and transactions. {@code
 * -Dstress.reads=1000000} is the full size.
 */
class StressTest {
  private static final int READ_COUNT = Integer.getInteger("stress.reads", 40_000);

  /** The sums of the two workers' counts. {@code selects} are the queries that reached H2. */
  private record Counts(long reads, long staleReads, long commits, long rollbacks, long selects) {}

  @TempDir Path directory;

  @Test
  void noReadIsStaleOrUncommitted() throws SQLException {
    Counts counts = runWorkers(Servers.shared().settings());

    assertThat(counts.staleReads).isZero();
    assertThat(counts.reads).isGreaterThanOrEqualTo(READ_COUNT);
    assertThat(counts.commits).isPositive();
    assertThat(counts.rollbacks).isPositive();
    assertThat(counts.selects).isLessThan(counts.reads / 2);
  }

  @Test
  @EnabledIfSystemProperty(named = "stress.reads", matches = ".+")
  void cachesThatAreNotSharedAreStale() throws SQLException {
    assertThat(runWorkers(new Properties()).staleReads).isPositive();
  }

  private Counts runWorkers(Properties settings) throws SQLException {
    // The build sets h2.bindAddress, which H2 reads only once.
    assertThat(SysProperties.BIND_ADDRESS).isEqualTo("127.0.0.1");
    String database = "mem:" + UUID.randomUUID();
    new PriceService(new DriverManagerDataSource("jdbc:h2:" + database + ";DB_CLOSE_DELAY=-1"))
        .createTable(StressWorker.ROW_COUNT);
    Server server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    String url =
        "jdbc:h2:tcp://127.0.0.1:%d/%s;LOCK_TIMEOUT=60000".formatted(server.getPort(), database);
    try (ChildJvm first = startWorker(settings, url, 1);
        ChildJvm second = startWorker(settings, url, 2)) {
      List<ChildJvm> workers = List.of(first, second);
      workers.forEach(
          worker -> assertThat(worker.receive(Duration.ofMinutes(3))).isEqualTo("ready"));
      workers.forEach(worker -> worker.send("run"));
      long[] sums = new long[5];
      for (ChildJvm worker : workers) {
        String[] fields = worker.receive(Duration.ofMinutes(20)).split(" ", -1);
        for (int index = 0; index < sums.length; index++) {
          sums[index] += Long.parseLong(fields[index]);
        }
      }
      var counts = new Counts(sums[0], sums[1], sums[2], sums[3], sums[4]);
      IO.println(counts);
      return counts;
    } finally {
      server.stop();
    }
  }

  private ChildJvm startWorker(Properties settings, String url, int seed) {
    return ChildJvm.of(StressWorker.class)
        .jvmOptions("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
        .properties(settings)
        .property("database.url", url)
        .arguments(directory.resolve("prices").toString(), "" + READ_COUNT / 2, "" + seed)
        .start();
  }
}
