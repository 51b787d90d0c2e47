package dev.picket.testkit;

import static dev.picket.testkit.support.Polling.await;

import dev.picket.testkit.support.Polling;
import dev.picket.testkit.support.Ports;
import dev.picket.testkit.support.ProcessReaper;
import dev.picket.testkit.support.UncheckedIo;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/**
 * A framework's example application in a JVM of its own. Each serves plain text on 127.0.0.1:
 *
 * <ul>
 *   <li>{@code GET /prices/{id}}: the price, from the cached method;
 *   <li>{@code PUT /prices/{id}}: stores the body in the system of record, and evicts;
 *   <li>{@code GET /computations}: how often this instance ran the method;
 *   <li>{@code GET /timing}: nanoseconds per hit of the method, for the product 1.
 * </ul>
 */
public final class ExampleApp extends Subprocess {
  /** Builds the command line of an application. */
  public interface Command {
    /**
     * Returns the arguments that follow {@code java} and Picket's system properties. Paths must be
     * absolute: the process runs in a temporary directory.
     *
     * @param priceDirectory the directory that is the system of record for prices
     */
    List<String> buildArguments(int port, Path priceDirectory);
  }

  private final InetSocketAddress address = new InetSocketAddress(Ports.LOOPBACK, Ports.reserve());
  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  /** Launches the process, and does not wait for it. */
  ExampleApp(Command command, Properties settings, Path priceDirectory) {
    super("application");
    var commandLine =
        new ArrayList<>(
            List.of(UncheckedIo.getJdkToolPath("java"), "-Djava.io.tmpdir=" + directory));
    settings.forEach((name, value) -> commandLine.add("-D" + name + "=" + value));
    commandLine.addAll(command.buildArguments(address.getPort(), priceDirectory));
    launchServer(commandLine);
  }

  /** Starts an application with its own price directory, and waits until it serves requests. */
  public static ExampleApp start(Command command, Properties settings) {
    var app = new ExampleApp(command, settings, ProcessReaper.createTempDirectory("prices"));
    app.awaitStartup();
    return app;
  }

  void awaitStartup() {
    awaitReady(
        () -> Ports.isOpen(address) && send(newRequest("/computations")).statusCode() == 200);
  }

  public long getPrice(int id) {
    return Long.parseLong(get("/prices/" + id));
  }

  public void setPrice(int id, long price) {
    fetchBody(
        newRequest("/prices/" + id)
            .header("Content-Type", "text/plain")
            .PUT(BodyPublishers.ofString(Long.toString(price))));
  }

  public long getComputationCount() {
    return Long.parseLong(get("/computations"));
  }

  /**
   * Sets a price for product 1, and returns the nanoseconds per hit that the application measures.
   */
  public double measureNanosPerHit() {
    setPrice(1, 100);
    await("a hit").until(() -> isHit(1));
    return Double.parseDouble(get("/timing"));
  }

  /**
   * Requests the price of product {@code id}, and returns true if the cached method did not run.
   */
  boolean isHit(int id) {
    long before = getComputationCount();
    getPrice(id);
    return getComputationCount() == before;
  }

  public String get(String path) {
    return fetchBody(newRequest(path));
  }

  private HttpRequest.Builder newRequest(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + Ports.formatAddress(address) + path))
        .timeout(Polling.DEFAULT_TIMEOUT);
  }

  private HttpResponse<String> send(HttpRequest.Builder request) {
    return UncheckedIo.get(() -> http.send(request.build(), BodyHandlers.ofString()));
  }

  private String fetchBody(HttpRequest.Builder request) {
    HttpResponse<String> response = send(request);
    if (response.statusCode() / 100 != 2) {
      throw new AssertionError(
          "%s: %s\nThe application's log:\n%s".formatted(response, response.body(), log()));
    }
    return response.body().strip();
  }

  @Override
  public void close() {
    http.shutdownNow();
    super.close();
  }
}
