package dev.picket.testkit.cassandra;

import org.apache.cassandra.service.ClientState;

/** A per-request copy of a connection's state, to which guardrails apply. */
final class GuardedClient extends ClientState {
  private final ClientState connection;

  GuardedClient(ClientState connection) {
    super(connection);
    this.connection = connection;
  }

  @Override
  public boolean isOrdinaryUser() {
    return true;
  }

  /** Also updates {@code connection}, since {@code USE} applies to later requests. */
  @Override
  public void setKeyspace(String keyspace) {
    connection.setKeyspace(keyspace);
    super.setKeyspace(keyspace);
  }
}
