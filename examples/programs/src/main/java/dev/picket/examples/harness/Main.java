package dev.picket.examples.harness;

import dev.picket.testkit.Servers;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The entry point of {@code bin/demo}. It exits with status 1 if a program got a wrong result. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    Logger.getLogger("").setLevel(Level.WARNING);
    String program = args.length == 0 ? "local" : args[0];
    Report report =
        switch (program) {
          case "local" -> LocalRun.run(HitTime.FULL_DURATION);
          case "shared" ->
              SharedRun.run(startServers(Servers::sharedRedisAlone), 5_000, HitTime.FULL_DURATION);
          case "scylla" -> SharedRun.run(startServers(), 5_000, HitTime.FULL_DURATION);
          case "feed" -> FeedRun.run(startServers(), FeedRun.Scale.FULL);
          case "large-object" -> LargeObjectRun.run(startServers(), LargeObjectRun.Scale.FULL);
          case "stock" -> StockRun.run(startServers(), StockRun.Scale.FULL);
          case "clear" -> ClearRun.run(startServers(), 1_000, 1_000_000);
          case "tenants" ->
              TenantsRun.run(startServers(Servers::sharedRedisAlone), TenantsRun.Scale.FULL);
          default -> throw new IllegalArgumentException("Unknown program '" + program + "'");
        };
    System.out.print("\n" + report.formatText());
    if (!report.isCorrect()) {
      System.out.println("FAILED: a result above is wrong.");
      System.exit(1);
    }
  }

  private static Properties startServers() {
    return startServers(Servers::shared);
  }

  private static Properties startServers(Supplier<Servers> serversSupplier) {
    System.err.println("Starting the servers...");
    Servers servers = serversSupplier.get();
    System.err.println("Running on " + servers + "...");
    return servers.settings();
  }
}
