package dev.picket.cli;

import dev.picket.PicketCache;
import dev.picket.internal.jcache.AdminClient;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "clear", description = "Removes all entries of a cache from every instance.")
final class ClearCommand extends AbstractCommand {
  @Parameters(paramLabel = "CACHE", description = "The cache's name.")
  private String cacheName = "";

  @Mixin private final Confirmation confirmation = new Confirmation();

  @Override
  Result run(Context context) {
    try (AdminClient client = context.openClientForRows()) {
      PicketCache<Object, Object> cache = client.openCache(cacheName);
      String target = "cache '%s' of namespace '%s'".formatted(cacheName, context.getNamespace());
      context.progress().setStep("Searching for entries");
      // Otherwise a misspelled name would look like a success.
      if (!client.namespace.hasRows(cacheName)) {
        throw new CommandException(
            ExitCode.NEGATIVE_RESULT,
            "The %s has no entries. 'picket caches' lists those that have".formatted(target));
      }
      confirmation.requireYes(context, "Remove all entries of " + target + "?");
      context.progress().setStep("Clearing " + target);
      cache.clear();
      return Result.ofLine(ExitCode.OK, Map.of("cache", cacheName), "Cleared " + target);
    }
  }
}
