package dev.picket;

import dev.picket.internal.jcache.AdminClient;
import dev.picket.internal.util.TerminalText;
import dev.picket.internal.util.Throwables;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import javax.cache.CacheException;

/**
 * Three commands of {@code bin/picket}, for hosts where only the application's jars are available.
 */
public final class Admin {
  private static final String USAGE = "Usage: dev.picket.Admin instances|caches|drop NAMESPACE";

  private Admin() {}

  public static void main(String[] arguments) {
    if (arguments.length != 2 || !List.of("instances", "caches", "drop").contains(arguments[0])) {
      System.err.println(USAGE);
      System.exit(2);
    }
    try {
      runCommand(arguments[0], arguments[1]);
    } catch (CacheException | IllegalStateException e) {
      System.err.println(TerminalText.escapeControls(Throwables.getMessage(e)));
      System.exit(1);
    }
  }

  private static void runCommand(String command, String namespace) {
    var settings = new Properties();
    settings.setProperty("picket.namespace", namespace);
    try (var client = AdminClient.open(null, null, settings)) {
      switch (command) {
        case "instances" -> printLines(client.listOtherInstances());
        case "caches" -> printLines(client.manager.storedCaches());
        default -> client.manager.dropNamespace();
      }
    }
  }

  private static void printLines(Collection<String> lines) {
    lines.forEach(line -> IO.println(TerminalText.escapeControls(line)));
  }
}
