package dev.picket.cli;

import dev.picket.internal.jcache.AdminClient;
import java.util.SortedSet;
import picocli.CommandLine.Command;

@Command(
    name = "caches",
    description =
        "Lists the caches that have rows. It scans Redis's keys, or the keyspace's partitions.")
final class CachesCommand extends AbstractCommand {
  @Override
  Result run(Context context) {
    try (AdminClient client = context.openClientForRows()) {
      context.progress().setStep("Scanning for caches");
      SortedSet<String> names = client.manager.storedCaches();
      if (names.isEmpty()) {
        context
            .terminal()
            .printMessage("Namespace '%s' has no entries".formatted(context.getNamespace()));
      }
      return new Result(
          names.isEmpty() ? ExitCode.NEGATIVE_RESULT : ExitCode.OK,
          names,
          terminal -> names.forEach(terminal::printLine));
    }
  }
}
