package dev.picket.testkit;

import static dev.picket.testkit.support.Polling.await;
import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import java.util.List;

/** Three Cassandra nodes in one datacentre, on 127.0.0.1, 127.0.0.2 and 127.0.0.3. */
public final class CqlRing implements AutoCloseable {
  private static final int NODE_COUNT = 3;

  // This keyspace has three replicas, so the read succeeds only if its coordinator considers all
  // nodes up.
  private static final SimpleStatement READ_FROM_ALL =
      SimpleStatement.newInstance(
              "SELECT * FROM system_distributed.view_build_status"
                  + " WHERE keyspace_name = 'none' AND view_name = 'none'")
          .setConsistencyLevel(ConsistencyLevel.ALL);

  private final List<CqlServer> nodes;

  private CqlRing(List<CqlServer> nodes) {
    this.nodes = nodes;
  }

  public static CqlRing start() {
    var ring =
        new CqlRing(
            CassandraNode.createRing(NODE_COUNT).stream()
                .map(CqlServer.builder()::launch)
                .toList());
    try {
      ring.nodes.forEach(CqlServer::awaitListening);
      ring.awaitConvergence();
      return ring;
    } catch (RuntimeException e) {
      ring.close();
      throw e;
    }
  }

  public List<CqlServer> getNodes() {
    return nodes;
  }

  /** Returns the nodes' addresses as {@code host:port,host:port,host:port}. */
  public String getContactPoints() {
    return nodes.stream().map(CqlServer::getContactPoint).collect(joining(","));
  }

  /** Waits until every node considers the others up, and all have the same schema version. */
  public void awaitConvergence() {
    for (CqlServer node : nodes) {
      await(node.getContactPoint() + " to connect to all peers")
          .until(() -> isConnectedToAllPeers(node));
    }
    await("schema agreement")
        .until(() -> nodes.stream().map(CqlRing::readSchemaVersion).distinct().count() == 1);
  }

  private static List<String> readSchemaVersion(CqlServer node) {
    return node.getSession()
        .execute("SELECT schema_version FROM system.local")
        .map(Row::getFormattedContents)
        .all();
  }

  private static boolean isConnectedToAllPeers(CqlServer node) {
    try {
      node.getSession().execute(READ_FROM_ALL);
      return node.getSession().execute("SELECT tokens FROM system.peers_v2").all().stream()
              .filter(peer -> !peer.isNull("tokens"))
              .count()
          == NODE_COUNT - 1;
    } catch (DriverException _) {
      return false;
    }
  }

  @Override
  public void close() {
    nodes.forEach(CqlServer::close);
  }
}
