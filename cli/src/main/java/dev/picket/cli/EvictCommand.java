package dev.picket.cli;

import dev.picket.PicketCache;
import dev.picket.internal.jcache.AdminClient;
import dev.picket.internal.management.KeyInspector.Match;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "evict",
    description = "Removes one entry from every instance. It calls no CacheWriter.")
final class EvictCommand extends AbstractCommand {
  @Mixin private final KeyArguments key = new KeyArguments();
  @Mixin private final Confirmation confirmation = new Confirmation();

  @Override
  Result run(Context context) {
    try (AdminClient client = context.openClientForRows()) {
      PicketCache<Object, Object> cache = client.openCache(key.cacheName);
      List<Match> matches = key.findKeys(context, cache);
      if (matches.stream().noneMatch(Match::isStored)) {
        throw new CommandException(ExitCode.NEGATIVE_RESULT, key.describeAbsence(client, matches));
      }
      String description = KeyArguments.describeKeys(matches);
      if (matches.size() > 1) {
        throw new CommandException(
            ExitCode.USAGE,
            "Cache '%s' has several such keys: %s. Choose one with --type"
                .formatted(key.cacheName, description));
      }
      String target =
          "%s from cache '%s' of namespace '%s'"
              .formatted(description, key.cacheName, context.getNamespace());
      confirmation.requireYes(context, "Evict " + target + "?");
      context.progress().setStep("Evicting " + description);
      Object found = matches.getFirst().key();
      cache.remove(found);
      return Result.ofLine(
          ExitCode.OK,
          Map.of(
              "cache",
              key.cacheName,
              "key",
              found.toString(),
              "keyType",
              found.getClass().getName()),
          "Evicted " + target);
    }
  }
}
