package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.hibernate.Model.Area;
import dev.picket.hibernate.Model.Location;
import dev.picket.hibernate.Model.Product;
import dev.picket.hibernate.Model.Site;
import dev.picket.hibernate.Model.Stock;
import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.hibernate.KeyType;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keys are equal across JVMs, with Picket's region factory and with {@code hibernate-jcache}. */
class CrossJvmKeysTest {
  private static final Location LOCATION = new Location(Area.NORTH, 4);

  /** Reads by each kind of key, and returns the unit counts. */
  private static String readAll(Node node) {
    List<Function<Session, Integer>> reads =
        List.of(
            session -> session.find(Stock.class, LOCATION).units,
            session -> session.find(Stock.class, Area.SOUTH, KeyType.NATURAL).units,
            session ->
                session
                    .createSelectionQuery("select units from Stock where origin = ?1", int.class)
                    .setParameter(1, Area.SOUTH)
                    .setCacheable(true)
                    .getSingleResult());
    var unitCounts = new ArrayList<Integer>();
    for (Object tenant : Arrays.asList(null, "acme")) {
      for (var read : reads) {
        try (Session session = node.factory.withOptions().tenantIdentifier(tenant).openSession()) {
          assertThat(session.find(Site.class, Area.NORTH).name).isEqualTo("depot");
          unitCounts.add(read.apply(session));
        }
      }
    }
    return unitCounts.toString();
  }

  private static Map<?, ?> loadSettings(String factory, Path directory) throws IOException {
    var picket = new Properties();
    try (var in = Files.newBufferedReader(directory.resolve(factory))) {
      picket.load(in);
    }
    return factory.equals("picket")
        ? picket
        : Node.createJCacheSettings(
            picket, Files.createTempFile(directory, "picket", ".properties"));
  }

  /**
   * For each factory name on standard input, fills the cache and prints the results of its reads.
   */
  static final class SecondJvm {
    public static void main(String[] args) throws IOException {
      // Shifts the identity hashes that the enums will get.
      IntStream.range(0, 1000).forEach(_ -> new HashSet<>(List.of(new Object())).clear());
      for (String factory = IO.readln(); factory != null; factory = IO.readln()) {
        try (var node = new Node(args[0], loadSettings(factory, Path.of(args[1])))) {
          node.awaitHit(() -> readAll(node));
          IO.println(readAll(node));
          IO.readln();
          IO.println(readAll(node));
        }
      }
    }
  }

  @Test
  void entriesOfOneJvmAreHitsInAnother(@TempDir Path directory) throws Exception {
    try (var database = new H2TcpDatabase();
        ChildJvm other =
            StressWorker.createJvmBuilder(SecondJvm.class)
                .arguments(database.url, directory.toString())
                .start()) {
      new Node(database.url, Map.of()).createTables().close();
      database.execute("insert into Site (area, name) values ('NORTH', 'depot')");
      database.execute(
          "insert into Stock (area, shelf, origin, units) values ('NORTH', 4, 'SOUTH', 1)");
      for (String factory : List.of("picket", "jcache")) {
        database.execute("update Stock set units = 1");
        try (var out = Files.newBufferedWriter(directory.resolve(factory))) {
          Servers.shared().settings().store(out, null);
        }
        other.send(factory);
        try (var node = new Node(database.url, loadSettings(factory, directory))) {
          assertThat(other.receive()).isEqualTo("[1, 1, 1, 1, 1, 1]");
          assertThat(node.countStatements(() -> readAll(node))).as(factory).isZero();
          for (Object tenant : Arrays.asList(null, "acme")) {
            try (Session session =
                node.factory.withOptions().tenantIdentifier(tenant).openSession()) {
              session.inTransaction(_ -> session.find(Stock.class, LOCATION).units = 2);
            }
          }
          assertThat(other.ask("again")).as(factory).isEqualTo("[2, 2, 2, 2, 2, 2]");
        }
      }
    }
  }

  /**
   * Shows the race that Picket's region factory closes. {@link AbstractRegionContractTest} runs the
   * same steps.
   */
  @Test
  void jcacheRegionFactoryStoresLoadConcurrentWithCommit(@TempDir Path directory)
      throws IOException {
    var settings =
        Node.createJCacheSettings(
            Servers.shared().settings(), directory.resolve("picket.properties"));
    try (var node = new Node(Node.createDatabaseUrl(), settings).createTables()) {
      long id = node.insertProduct();
      node.factory.getCache().evict(Product.class, id);
      node.factory.inSession(session -> {
        Node.runAfterNextStatement(
            session,
            () -> {
              node.updateProduct(id, 2);
              node.factory.getCache().evict(Product.class, id);
            });
        ReadKind.ENTITY.readGeneration(session, id);
      });
      assertThat(node.readGeneration(ReadKind.ENTITY, id)).isOne();
    }
  }
}
