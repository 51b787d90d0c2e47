package dev.picket.examples.largeobject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.picket.PicketCache;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.function.Supplier;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;

/** Answers {@code GET path?sku} with the price in cents, from the whole catalogue. */
public final class PriceService implements HttpHandler {
  private final Supplier<Catalogue> catalogue;

  private PriceService(Supplier<Catalogue> catalogue) {
    this.catalogue = catalogue;
  }

  /** Reads the file for every request. */
  public static PriceService uncached(Path file) {
    return new PriceService(() -> Catalogue.read(file));
  }

  /** Reads the cache for every request. The manager's settings determine whether it is shared. */
  public static PriceService cached(Path file, CacheManager manager) {
    var configuration =
        new MutableConfiguration<String, Catalogue>()
            .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Duration.ONE_HOUR));
    @SuppressWarnings("unchecked") // A class literal has no type arguments.
    PicketCache<String, Catalogue> cache =
        manager.createCache("catalogue", configuration).unwrap(PicketCache.class);
    return new PriceService(() -> requireNonNull(cache.get("current", _ -> Catalogue.read(file))));
  }

  /** Starts a server on a free loopback port, with a virtual thread for each request. */
  public static HttpServer listen(int connections) throws IOException {
    // The JDK's server reads this once, and by default closes idle connections past 200.
    System.setProperty("sun.net.httpserver.maxIdleConnections", String.valueOf(2 * connections));
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    HttpServer server = HttpServer.create(address, connections);
    server.setExecutor(Thread::startVirtualThread);
    server.start();
    return server;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String sku = exchange.getRequestURI().getQuery();
      Catalogue.Product product = sku == null ? null : catalogue.get().products().get(sku);
      if (product == null) {
        exchange.sendResponseHeaders(404, -1);
        return;
      }
      byte[] body = (product.cents() + "\n").getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
