package dev.picket.testkit.cassandra;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.cassandra.cql3.BatchQueryOptions;
import org.apache.cassandra.cql3.CQLStatement;
import org.apache.cassandra.cql3.QueryHandler;
import org.apache.cassandra.cql3.QueryOptions;
import org.apache.cassandra.cql3.QueryProcessor;
import org.apache.cassandra.cql3.statements.BatchStatement;
import org.apache.cassandra.service.ClientState;
import org.apache.cassandra.service.QueryState;
import org.apache.cassandra.transport.Dispatcher.RequestTime;
import org.apache.cassandra.transport.messages.ResultMessage;
import org.apache.cassandra.utils.MD5Digest;

/**
 * Applies guardrails to every client, as Scylla does with its limits. Cassandra exempts superusers,
 * which without authentication includes every client.
 */
public final class GuardedQueryHandler implements QueryHandler {
  @Override
  public CQLStatement parse(String query, QueryState state, QueryOptions options) {
    return QueryProcessor.instance.parse(
        TombstoneGcOption.rewriteQuery(query, options.getValues()), state, options);
  }

  @Override
  public ResultMessage.Prepared prepare(
      String query, ClientState client, Map<String, ByteBuffer> payload) {
    return QueryProcessor.instance.prepare(query, client, payload);
  }

  @Override
  public Prepared getPrepared(MD5Digest id) {
    return QueryProcessor.instance.getPrepared(id);
  }

  @Override
  public ResultMessage process(
      CQLStatement statement,
      QueryState state,
      QueryOptions options,
      Map<String, ByteBuffer> payload,
      RequestTime time) {
    return QueryProcessor.instance.process(
        statement, withGuardrails(state), options, payload, time);
  }

  @Override
  public ResultMessage processPrepared(
      CQLStatement statement,
      QueryState state,
      QueryOptions options,
      Map<String, ByteBuffer> payload,
      RequestTime time) {
    return EmptyPages.executeQuery(
        statement,
        options,
        paging ->
            QueryProcessor.instance.processPrepared(
                statement, withGuardrails(state), paging, payload, time));
  }

  @Override
  public ResultMessage processBatch(
      BatchStatement batch,
      QueryState state,
      BatchQueryOptions options,
      Map<String, ByteBuffer> payload,
      RequestTime time) {
    return QueryProcessor.instance.processBatch(
        batch, withGuardrails(state), options, payload, time);
  }

  private static QueryState withGuardrails(QueryState state) {
    return new QueryState(new GuardedClient(state.getClientState()));
  }
}
