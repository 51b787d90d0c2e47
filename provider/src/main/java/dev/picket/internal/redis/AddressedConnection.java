package dev.picket.internal.redis;

import java.io.IOException;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * A Jedis connection that exposes its server's address. {@code Connection.getHostAndPort} is not
 * public in Jedis 7, which Spring Boot 4.0 and 4.1 manage.
 */
final class AddressedConnection extends Connection {
  final HostAndPort address;
  private volatile boolean aborted;

  AddressedConnection(HostAndPort address, JedisSocketFactory sockets, JedisClientConfig config) {
    super(sockets, config);
    this.address = address;
  }

  Object execute(Protocol.Command command, Object... arguments) {
    return executeCommand(new CommandArguments(command).addObjects(arguments));
  }

  /** Jedis calls this before each command, and would reopen the socket without logging in. */
  @Override
  public void connect() {
    if (aborted) {
      throw new JedisConnectionException("The connection to " + address + " has been closed");
    }
    super.connect();
  }

  void flushCommands() {
    flush();
  }

  /** Closes the socket without flushing. Any thread may call this. */
  void abort() {
    aborted = true;
    try {
      forceDisconnect();
    } catch (IOException _) {
      // The connection is discarded in any case.
    }
  }
}
