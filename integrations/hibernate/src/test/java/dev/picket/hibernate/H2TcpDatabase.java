package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;
import org.h2.engine.SysProperties;
import org.h2.tools.Server;

/** An H2 database that other JVMs can reach, on loopback. */
final class H2TcpDatabase implements AutoCloseable {
  private final Server server;
  private final Connection keepAliveConnection;
  final String url;

  H2TcpDatabase() throws SQLException {
    String name = "mem:" + UUID.randomUUID();
    keepAliveConnection = DriverManager.getConnection("jdbc:h2:" + name);
    // The build sets h2.bindAddress, which H2 reads only once.
    assertThat(SysProperties.BIND_ADDRESS).isEqualTo("127.0.0.1");
    server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    url = "jdbc:h2:tcp://127.0.0.1:%d/%s;LOCK_TIMEOUT=60000".formatted(server.getPort(), name);
  }

  void execute(String sql) throws SQLException {
    try (var statement = keepAliveConnection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    server.stop();
    keepAliveConnection.close();
  }
}
