package dev.picket.internal.cql;

import static java.util.Objects.requireNonNullElse;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import dev.picket.CacheUnavailableException;
import dev.picket.internal.config.Finding;
import dev.picket.internal.config.Finding.Severity;
import dev.picket.internal.config.ScyllaSettings;
import dev.picket.internal.config.ServerAddress;
import dev.picket.internal.cql.compat.ShutdownBarrier;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Throwables;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Checks the nodes of the local datacenter, and the schema. It changes no schema and no entry. */
public final class ScyllaChecks {
  private static final int MIN_REPLICATION_FACTOR = 3;

  private final ScyllaSettings settings;
  private final CqlSession session;
  private final Finding.Recorder recorder;

  private ScyllaChecks(ScyllaSettings settings, CqlSession session, Finding.Recorder recorder) {
    this.settings = settings;
    this.session = session;
    this.recorder = recorder;
  }

  public static List<Finding> checkCluster(ScyllaSettings settings) {
    var recorder = new Finding.Recorder(settings.toString(), new ArrayList<>());
    try (CqlSession session = SessionFactory.openSession(settings, new ShutdownBarrier())) {
      new ScyllaChecks(settings, session, recorder).checkDatacenter();
    } catch (RuntimeException e) {
      recordFailure(recorder, settings, e);
    }
    return recorder.findings();
  }

  private static void recordFailure(
      Finding.Recorder recorder, ScyllaSettings settings, RuntimeException cause) {
    CacheException failure = PreparedSession.translateFailure(cause, settings);
    if (failure instanceof CacheUnavailableException) {
      recorder.add(
          Severity.ERROR,
          "connection",
          Throwables.getMessage(failure),
          "Check that picket.scylla.contact-points are running and reachable, and that picket.scylla.tls.* matches them");
    } else {
      recorder.add(
          Severity.ERROR,
          "connection",
          "the server or the driver rejects the settings",
          Throwables.getMessage(failure));
    }
  }

  private void checkDatacenter() {
    Collection<Node> allNodes = session.getMetadata().getNodes().values();
    String datacenter =
        settings.localDatacenter() instanceof String configured
            ? configured
            : allNodes.stream()
                .filter(node -> node.getDistance() == NodeDistance.LOCAL)
                .findAny()
                .map(Node::getDatacenter)
                .orElse("");
    List<Node> nodes =
        allNodes.stream().filter(node -> datacenter.equals(node.getDatacenter())).toList();
    recorder.add(
        nodes.isEmpty() ? Severity.ERROR : Severity.OK,
        "datacenter",
        "'%s' has %d nodes".formatted(datacenter, nodes.size()),
        "Set picket.scylla.local-datacenter to one of "
            + allNodes.stream().map(Node::getDatacenter).distinct().toList());
    if (!nodes.isEmpty()) {
      checkReplication(datacenter, nodes.size());
      checkSchema();
      nodes.forEach(this::checkNode);
    }
  }

  private void checkNode(Node node) {
    var address = (InetSocketAddress) node.getEndPoint().resolve();
    var nodeRecorder =
        new Finding.Recorder(
            "Scylla " + new ServerAddress(address.getHostString(), address.getPort()),
            recorder.findings());
    SimpleStatement query = SimpleStatement.newInstance(CqlStatement.SELECT_RELEASE).setNode(node);
    try {
      String release = executeQuery(query).getFirst().getString(0);
      nodeRecorder.addOk("connection", "connected");
      nodeRecorder.checkTls(
          settings.tls(),
          address,
          "Enable client encryption on the server, and set picket.scylla.tls.enabled");
      nodeRecorder.addOk(
          "version",
          findScyllaVersion(node) instanceof String version
              ? "Scylla " + version
              : "release " + release);
      nodeRecorder.checkRoundTrips(() -> executeQuery(query));
    } catch (DriverException e) {
      nodeRecorder.add(
          Severity.WARNING,
          "connection",
          Throwables.describeFailure(e),
          "Start this node, or make its address reachable: each key needs a quorum of its replicas");
    }
  }

  /** Scylla's {@code release_version} is that of the Cassandra that it is compatible with. */
  private @Nullable String findScyllaVersion(Node node) {
    try {
      List<Row> rows =
          executeQuery(
              SimpleStatement.newInstance(CqlStatement.SELECT_SCYLLA_VERSION).setNode(node));
      return rows.isEmpty() ? null : rows.getFirst().getString(0);
    } catch (QueryValidationException _) {
      return null;
    }
  }

  private void checkReplication(String datacenter, int nodeCount) {
    List<Row> rows =
        executeQuery(
            SimpleStatement.newInstance(CqlStatement.SELECT_REPLICATION, settings.keyspace()));
    if (rows.isEmpty()) {
      int factor = settings.replicationFactor();
      Severity severity = factor < MIN_REPLICATION_FACTOR ? Severity.WARNING : Severity.OK;
      recorder.add(
          factor > nodeCount ? Severity.ERROR : severity,
          "replication",
          "the keyspace would be created with %d replicas on %d nodes".formatted(factor, nodeCount),
          "Use at least 3 nodes and picket.scylla.replication-factor = 3. For development, set it to 1");
      return;
    }
    Map<String, String> replication =
        requireNonNullElse(rows.getFirst().getMap(0, String.class, String.class), Map.of());
    String factor =
        replication.getOrDefault(datacenter, replication.getOrDefault("replication_factor", "0"));
    // On Scylla, factor can also be a list of racks.
    int replicaCount =
        factor.matches("\\d{1,9}") ? Integer.parseInt(factor) : factor.split(",", -1).length;
    Severity severity =
        replicaCount < MIN_REPLICATION_FACTOR || replicaCount > nodeCount
            ? Severity.WARNING
            : Severity.OK;
    recorder.add(
        replicaCount == 0 || replicaCount / 2 + 1 > nodeCount ? Severity.ERROR : severity,
        "replication",
        "%d replicas on %d nodes".formatted(replicaCount, nodeCount),
        "Give the keyspace 3 replicas on at least 3 nodes of '%s', and repair it: with fewer, one node's outage fails calls"
            .formatted(datacenter));
  }

  private void checkSchema() {
    List<Row> tables =
        executeQuery(SimpleStatement.newInstance(CqlStatement.SELECT_TABLES, settings.keyspace()));
    if (!Lists.map(tables, row -> String.valueOf(row.getString(0)))
        .containsAll(CqlStatement.CREATE_TABLES.keySet())) {
      recorder.add(
          Severity.WARNING,
          "schema",
          "the tables do not exist, so the permissions on them are not checked",
          "Check picket.scylla.keyspace. The first instance creates them if its role may; otherwise create them beforehand");
      return;
    }
    boolean needsRepair =
        new SchemaInitializer(session, settings).purgesAfterRepair(CqlStatement.CONTROL_TABLE);
    String keyspace = CqlStatement.quoteIdentifier(settings.keyspace());
    recorder.add(
        needsRepair ? Severity.WARNING : Severity.OK,
        "tombstones",
        "those of %s are purged %s"
            .formatted(CqlStatement.CONTROL_TABLE, needsRepair ? "only after a repair" : "by age"),
        "Run "
            + CqlStatement.SET_TOMBSTONE_TIMEOUT.formatted(keyspace, CqlStatement.CONTROL_TABLE));
    try {
      PreparedSession.PERMISSION_PROBES.forEach((cql, values) ->
          executeQuery(
              SimpleStatement.newInstance(
                  cql.formatForKeyspace(settings.keyspace()), values.toArray())));
      recorder.addOk("permissions", "both tables can be read and modified");
    } catch (QueryValidationException e) {
      recorder.add(
          Severity.ERROR,
          "permissions",
          Throwables.getMessage(e),
          "Grant SELECT and MODIFY on the keyspace, and check that the tables match the documented schema");
    }
  }

  private List<Row> executeQuery(SimpleStatement query) {
    return Paging.readAllRows(query, page -> Throwables.joinOrRethrow(session.executeAsync(page)));
  }
}
