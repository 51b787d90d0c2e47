package dev.picket.internal.cql;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Pages through results, past the empty pages of Scylla at which some drivers stop. */
final class Paging {
  private Paging() {}

  /** Returns the statement that reads the page after {@code page}, or null if it is the last. */
  static <S extends Statement<S>> @Nullable S getNextPageQuery(AsyncResultSet page, S query) {
    return page.hasMorePages()
        ? query.setPagingState(page.getExecutionInfo().getPagingState())
        : null;
  }

  static <S extends Statement<S>> List<Row> readAllRows(
      S query, Function<S, AsyncResultSet> executor) {
    List<Row> rows = new ArrayList<>();
    for (S next = query; next != null; ) {
      AsyncResultSet page = executor.apply(next);
      page.currentPage().forEach(rows::add);
      next = getNextPageQuery(page, query);
    }
    return rows;
  }
}
