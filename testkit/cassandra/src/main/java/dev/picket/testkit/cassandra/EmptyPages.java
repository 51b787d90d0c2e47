package dev.picket.testkit.cassandra;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.function.Function;
import org.apache.cassandra.cql3.CQLStatement;
import org.apache.cassandra.cql3.QueryOptions;
import org.apache.cassandra.cql3.ResultSet;
import org.apache.cassandra.cql3.statements.SelectStatement;
import org.apache.cassandra.service.pager.PagingState;
import org.apache.cassandra.transport.messages.ResultMessage;

/** Prepends an empty page to each result in the keyspace {@code empty_pages}, as Scylla may. */
final class EmptyPages {
  private static final ByteBuffer FIRST_PAGE_KEY = UTF_8.encode("the real first page");

  private EmptyPages() {}

  static ResultMessage executeQuery(
      CQLStatement statement,
      QueryOptions options,
      Function<QueryOptions, ResultMessage> executor) {
    if (!(statement instanceof SelectStatement select)
        || !select.keyspace().equals("empty_pages")) {
      return executor.apply(options);
    }
    PagingState state = options.getPagingState();
    if (state == null) {
      ResultSet.ResultMetadata columns = select.getResultMetadata().copy();
      columns.setHasMorePages(new PagingState(FIRST_PAGE_KEY.duplicate(), null, 1, 1));
      return new ResultMessage.Rows(new ResultSet(columns));
    }
    return executor.apply(
        FIRST_PAGE_KEY.equals(state.partitionKey) ? withoutPagingState(options) : options);
  }

  private static QueryOptions withoutPagingState(QueryOptions options) {
    return QueryOptions.create(
        options.getConsistency(),
        options.getValues(),
        options.skipMetadata(),
        options.getPageSize(),
        null,
        options.getSerialConsistency(),
        options.getProtocolVersion(),
        options.getKeyspace());
  }
}
