package dev.picket.example.payara.probe;

import fish.payara.cdi.jsr107.impl.NamedCache;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import javax.cache.Cache;
import javax.cache.CacheManager;
import org.jsr107.tck.annotation.InterceptionCacheNameOnEachMethodTest;
import org.jsr107.tck.annotation.InterceptionUsingCacheConfigTest;
import org.jsr107.tck.annotation.InterceptionUsingDefaultCacheNameTest;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;

/** Runs checks inside Payara, and writes their results to the response. */
@WebServlet("/*")
public class ProbeServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  static final ScopedValue<Instance<Object>> BEANS = ScopedValue.newInstance();

  @Inject transient CacheManager manager;
  @Inject transient BeanManager beans;
  @Inject transient CachedEjb ejb;

  @Inject
  @NamedCache(cacheName = "named")
  transient Cache<String, String> namedCache;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    try {
      Object report =
          switch (request.getPathInfo()) {
            case "/injection" -> describeInjection();
            case "/tck" -> ScopedValue.where(BEANS, beans.createInstance()).call(this::runTck);
            default -> ejb.read(request.getPathInfo(), request::getQueryString);
          };
      response.getWriter().print(report);
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }

  private List<Object> describeInjection() throws ClassNotFoundException {
    return List.of(
        manager.getCachingProvider().getClass().getSimpleName(),
        namedCache.equals(manager.getCache("named")),
        beans.getBeans(Class.forName("com.hazelcast.core.HazelcastInstance")).size());
  }

  /** The TCK reports an excluded test as passed, and records the exclusion only in its log. */
  private String runTck() {
    List<String> excluded = new ArrayList<>();
    var exclusionLogger = Logger.getLogger("org.jsr107.tck.annotation.AbstractInterceptionTest$1");
    exclusionLogger.setFilter(log -> excluded.add(log.getMessage()));
    try {
      Result result =
          JUnitCore.runClasses(
              InterceptionCacheNameOnEachMethodTest.class,
              InterceptionUsingCacheConfigTest.class,
              InterceptionUsingDefaultCacheNameTest.class);
      return "ran %d, failed %s, excluded %s, caches %s"
          .formatted(result.getRunCount(), result.getFailures(), excluded, manager.getCacheNames());
    } finally {
      exclusionLogger.setFilter(null);
    }
  }
}
