package dev.picket.cli;

import dev.picket.PicketCache;
import dev.picket.internal.jcache.AdminClient;
import dev.picket.internal.management.KeyInspector;
import dev.picket.internal.management.KeyInspector.Match;
import dev.picket.internal.util.Lists;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that identify a key, and the search for the stored keys that they denote. */
final class KeyArguments {
  @Parameters(index = "0", paramLabel = "CACHE", description = "The cache's name.")
  String cacheName = "";

  @Parameters(
      index = "1",
      paramLabel = "KEY",
      description =
          "The key, as its toString() prints it. Put -- before one that begins with a dash.")
  private String text = "";

  @Option(
      names = {"-t", "--type"},
      paramLabel = "TYPE",
      description =
          "The key's type: string, int, long, short, byte, double, float, bigdecimal, uuid, or a class name. Default: the type of the stored key.")
  private @Nullable String typeName;

  /** Returns the matches that are stored or, if there are none, those that were tried. */
  List<Match> findKeys(AbstractCommand.Context context, PicketCache<Object, Object> cache) {
    if (!context.settings().missingEncoders().isEmpty()) {
      context
          .terminal()
          .printMessage(
              "The key encoders %s are not on --class-path, so their keys cannot be found"
                  .formatted(context.settings().missingEncoders()));
    }
    context.progress().setStep("Searching for the key");
    Class<?> type =
        typeName == null ? Object.class : KeyParser.findType(typeName, context.settings().loader());
    List<Match> matches = new ArrayList<>();
    if (KeyParser.parseKey(type, text) instanceof Object key) {
      matches.add(new Match(key, cache.inspect(key)));
    } else if (KeyParser.isScalar(type)) {
      throw new CommandException(
          ExitCode.USAGE, "'%s' is not a valid %s".formatted(text, typeName));
    }
    if (!KeyParser.isScalar(type) && matches.stream().noneMatch(Match::isStored)) {
      matches.addAll(
          AdminClient.findKeys(
              cache,
              type,
              text,
              count -> context.progress().setStep("Scanned %d keys".formatted(count))));
    }
    return KeyInspector.preferStored(matches);
  }

  /** Explains a result of {@link #findKeys} in which no key is stored. */
  String describeAbsence(AdminClient client, List<Match> tried) {
    if (!client.namespace.hasRows(cacheName)) {
      return "Cache '%s' has no entries. 'picket caches' lists those that have"
          .formatted(cacheName);
    }
    String absence =
        "Cache '%s' has no entry for %s"
            .formatted(cacheName, tried.isEmpty() ? "'" + text + "'" : describeKeys(tried));
    return typeName != null && !tried.isEmpty()
        ? absence
        : absence
            + ", and none of its first %d keys prints as that. A key of an application's class needs --class-path"
                .formatted(KeyInspector.MAX_SCANNED_KEYS);
  }

  static String describeKeys(List<Match> matches) {
    return String.join(
        ", ",
        Lists.map(
            matches,
            match -> "%s '%s'".formatted(match.key().getClass().getSimpleName(), match.key())));
  }
}
