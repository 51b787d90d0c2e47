package dev.picket.testkit;

import static dev.picket.testkit.support.Polling.await;

import dev.picket.testkit.support.ProcessReaper;
import dev.picket.testkit.support.UncheckedIo;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.function.Predicate;

/**
 * Two instances of an {@link ExampleApp} on real servers, and the scenario that every framework
 * integration must pass.
 */
public final class TwoApps implements AutoCloseable {
  private final RedisServer redis = RedisServer.start();
  private final Path priceDirectory = ProcessReaper.createTempDirectory("prices");
  private final ExampleApp first;
  private final ExampleApp second;
  private int lastId = 1;

  private TwoApps(
      Servers servers, ExampleApp.Command firstCommand, ExampleApp.Command secondCommand) {
    Properties settings = servers.withRedis(redis).settings();
    first = new ExampleApp(firstCommand, settings, priceDirectory);
    second = new ExampleApp(secondCommand, settings, priceDirectory);
  }

  public static TwoApps start(ExampleApp.Command command) {
    return start(command, command);
  }

  /** Starts both applications with a dedicated Redis, and waits until they serve requests. */
  public static TwoApps start(ExampleApp.Command first, ExampleApp.Command second) {
    return awaitStartup(new TwoApps(Servers.shared(), first, second));
  }

  /** Like {@link #start(ExampleApp.Command)}, with no CQL server in the settings. */
  public static TwoApps startWithRedisAlone(ExampleApp.Command command) {
    return awaitStartup(new TwoApps(Servers.sharedRedisAlone(), command, command));
  }

  private static TwoApps awaitStartup(TwoApps apps) {
    try {
      apps.first.awaitStartup();
      apps.second.awaitStartup();
      return apps;
    } catch (RuntimeException e) {
      apps.close();
      throw e;
    }
  }

  public ExampleApp getFirst() {
    return first;
  }

  /**
   * Verifies, in both directions, that a price computed on one instance is a hit on the other, and
   * that an update on one is immediately visible on the other. Then verifies that both serve
   * requests while Redis is down, and share entries after it restarts. Their health endpoints must
   * report the outage and the recovery, and never return an error status.
   *
   * @param healthPath the path of the framework's health endpoint
   * @throws AssertionError if a price is wrong or a request fails
   */
  public void verify(String healthPath) {
    verifyUpdates(first, second);
    verifyUpdates(second, first);
    awaitHealth(healthPath, TwoApps::reportsHealthy);
    verifyOutage(healthPath);
    awaitHealth(healthPath, TwoApps::reportsHealthy);
  }

  private void verifyUpdates(ExampleApp writer, ExampleApp reader) {
    int id = createSharedProduct(writer, reader);
    for (long price = 101; price <= 110; price++) {
      writer.setPrice(id, price);
      assertPrice(reader, id, price, "right after an update on the other instance");
      assertPrice(writer, id, price, "after its own update");
      await("the new price to be cached").until(() -> reader.isHit(id));
    }
  }

  private void verifyOutage(String healthPath) {
    int cached = createSharedProduct(first, second);
    int uncached = ++lastId;
    first.setPrice(uncached, 200);
    redis.kill();
    for (ExampleApp app : new ExampleApp[] {first, second}) {
      assertPrice(app, cached, 100, "for a cached product while Redis is down");
      assertPrice(app, uncached, 200, "for an uncached product while Redis is down");
    }
    first.setPrice(cached, 300);
    assertPrice(first, cached, 300, "after its own update while Redis is down");
    // An eviction that Redis did not confirm takes effect on the other instance only when its lease
    // expires.
    await("the update to reach the other instance").until(() -> second.getPrice(cached) == 300);
    awaitHealth(healthPath, TwoApps::reportsRedisDown);
    redis.restart();
    createSharedProduct(second, first);
    assertPrice(first, cached, 300, "after Redis restarted");
    assertPrice(second, cached, 300, "after Redis restarted");
  }

  /**
   * Waits until both health responses satisfy {@code expected}. Throws on any status that would
   * fail a health probe.
   */
  private void awaitHealth(String path, Predicate<String> expected) {
    for (ExampleApp app : List.of(first, second)) {
      await(path + " to report the state of Redis")
          .until(() -> expected.test(app.get(path).replaceAll("\\s", "").toLowerCase(Locale.ROOT)));
    }
  }

  private static boolean reportsHealthy(String json) {
    return json.contains("\"redis\":\"up\"") && !json.contains("\"degraded\"");
  }

  private static boolean reportsRedisDown(String json) {
    return !json.contains("\"redis\":\"up\"") && json.contains("\"degraded\"");
  }

  /**
   * Returns the id of a product with price 100 that {@code computing} computed and that is a hit on
   * {@code other}. Retries with new ids, since an instance that is still connecting stores nothing.
   */
  private int createSharedProduct(ExampleApp computing, ExampleApp other) {
    await("a price computed on one instance to be a hit on the other")
        .until(() -> {
          computing.setPrice(++lastId, 100);
          if (computing.isHit(lastId)) {
            throw new AssertionError("A new product's price did not count as a computation");
          }
          return other.isHit(lastId);
        });
    assertPrice(other, lastId, 100, "for a price that the other instance computed");
    return lastId;
  }

  private static void assertPrice(ExampleApp app, int id, long expected, String context) {
    long price = app.getPrice(id);
    if (price != expected) {
      throw new AssertionError(
          "Expected price %d but got %d %s. The application's log:\n%s"
              .formatted(expected, price, context, app.log()));
    }
  }

  @Override
  public void close() {
    first.close();
    second.close();
    redis.close();
    UncheckedIo.deleteRecursively(priceDirectory);
  }
}
