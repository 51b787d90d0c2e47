package dev.picket.spring;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.core.Ordered;

/** Takes a mark at the start of each request, before open-in-view binds its EntityManager. */
final class RequestStartFilter implements Filter, Ordered {
  private final TransactionListenerInstaller installer;

  RequestStartFilter(TransactionListenerInstaller installer) {
    this.installer = installer;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    List<SpringTransactions> sources = installer.getSources();
    try {
      sources.forEach(SpringTransactions::beginRequest);
      chain.doFilter(request, response);
    } finally {
      sources.forEach(SpringTransactions::endRequest);
    }
  }
}
