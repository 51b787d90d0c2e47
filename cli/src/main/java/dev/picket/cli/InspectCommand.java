package dev.picket.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.EntryReport;
import dev.picket.PicketCache;
import dev.picket.internal.jcache.AdminClient;
import dev.picket.internal.management.KeyInspector.Match;
import dev.picket.internal.store.EntryReportBuilder;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "inspect",
    description = "Shows a key's state, deadlines, writer, size, tags and sharers.")
final class InspectCommand extends AbstractCommand {
  private static final int MAX_VALUE_LENGTH = 10_000;
  private static final Pattern BINARY_RUN = Pattern.compile("[\\p{Cntrl}\\uFFFD]+");

  @Mixin private final KeyArguments key = new KeyArguments();

  @Option(
      names = "--value",
      description = "Also prints the value, or the text in its bytes if it cannot be decoded.")
  private boolean showsValue;

  @Override
  Result run(Context context) {
    try (AdminClient client = context.openClientForRows()) {
      PicketCache<Object, Object> cache = client.openCache(key.cacheName);
      List<Match> matches = key.findKeys(context, cache);
      boolean isStored = matches.stream().anyMatch(Match::isStored);
      if (!isStored) {
        context.terminal().printMessage(key.describeAbsence(client, matches));
      }
      Map<String, String> processesById = new HashMap<>();
      Lists.map(client.listOtherInstances(), InstanceName::parse)
          .forEach(name -> processesById.put(name.id(), name.process()));
      // An absent key is of interest if it is being loaded, written or invalidated.
      List<Map<String, @Nullable Object>> entries =
          matches.stream()
              .filter(match ->
                  match.isStored()
                      || match.report().lockHolder() != null
                      || !getNotes(match.report()).isEmpty())
              .map(match -> toJson(cache, match, processesById))
              .toList();
      return new Result(
          isStored ? ExitCode.OK : ExitCode.NEGATIVE_RESULT,
          entries,
          terminal -> printText(terminal, entries));
    }
  }

  private Map<String, @Nullable Object> toJson(
      PicketCache<Object, Object> cache, Match match, Map<String, String> processesById) {
    EntryReport report = match.report();
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("key", match.key().toString());
    fields.put("keyType", match.key().getClass().getName());
    fields.put("state", getState(report));
    fields.put("tier", report.tier());
    fields.put("writtenAt", report.writtenAt());
    fields.put(
        "writer",
        report.writer() instanceof String id ? describeInstance(id, processesById) : null);
    fields.put("softDeadline", report.softDeadline());
    fields.put("hardDeadline", report.hardDeadline());
    fields.put("sizeBytes", report.sizeBytes());
    fields.put("tags", report.tags());
    fields.put("sharers", Lists.map(report.sharers(), id -> describeInstance(id, processesById)));
    fields.put(
        "lockHolder",
        report.lockHolder() instanceof String id ? describeInstance(id, processesById) : null);
    fields.put("digest", report.digest());
    fields.put("notes", getNotes(report));
    if (showsValue) {
      fields.put("value", readValue(cache, match));
    }
    return fields;
  }

  /** This tool's own lack of a lease says nothing about the key. */
  private static List<String> getNotes(EntryReport report) {
    return Lists.filter(report.notes(), note -> !note.equals(EntryReportBuilder.NO_LEASE));
  }

  /** The instances have classes that this tool may lack, so an intact row's deadlines decide. */
  private static EntryReport.State getState(EntryReport report) {
    if (report.state() != EntryReport.State.UNDECODABLE || report.tier() == EntryReport.Tier.NONE) {
      return report.state();
    }
    if (hasPassed(report.hardDeadline())) {
      return EntryReport.State.EXPIRED;
    }
    return hasPassed(report.softDeadline())
        ? EntryReport.State.PAST_SOFT_TTL
        : EntryReport.State.FRESH;
  }

  private static boolean hasPassed(@Nullable Instant deadline) {
    return deadline != null && !deadline.isAfter(Instant.now());
  }

  private static Map<String, @Nullable String> describeInstance(
      String id, Map<String, String> processesById) {
    Map<String, @Nullable String> instance = new LinkedHashMap<>();
    instance.put("id", id);
    instance.put("process", processesById.get(id));
    return instance;
  }

  private static @Nullable String readValue(PicketCache<Object, Object> cache, Match match) {
    String text;
    // A get past the soft TTL would take the refresh away from the application.
    if (match.report().state() == EntryReport.State.FRESH
        && !hasPassed(match.report().softDeadline())
        && cache.get(match.key()) instanceof Object value) {
      String bracketed = Arrays.deepToString(new Object[] {value});
      text = bracketed.substring(1, bracketed.length() - 1);
    } else if (AdminClient.readPayload(cache, match.key()) instanceof byte[] payload) {
      text = BINARY_RUN.matcher(new String(payload, UTF_8)).replaceAll(" ").strip();
    } else {
      return null;
    }
    return text.length() > MAX_VALUE_LENGTH ? text.substring(0, MAX_VALUE_LENGTH) + "..." : text;
  }

  private static void printText(Terminal terminal, List<Map<String, @Nullable Object>> entries) {
    List<List<String>> rows = new ArrayList<>();
    for (Map<String, @Nullable Object> entry : entries) {
      if (!rows.isEmpty()) {
        rows.add(List.of("", ""));
      }
      entry.forEach((name, value) -> {
        String label = name.replaceAll("[A-Z]", " $0").toLowerCase(Locale.ROOT);
        if (value instanceof List<?> items && !items.isEmpty()) {
          for (int i = 0; i < items.size(); i++) {
            rows.add(List.of(i == 0 ? label : "", formatValue(items.get(i))));
          }
        } else {
          rows.add(
              List.of(
                  label, value == null && name.equals("writer") ? "unknown" : formatValue(value)));
        }
      });
    }
    if (!rows.isEmpty()) {
      terminal.printTable(rows);
    }
  }

  private static String formatValue(@Nullable Object value) {
    return switch (value) {
      case null -> "-";
      case List<?> _ -> "-";
      case Map<?, ?> instance ->
          "%s (%s)"
              .formatted(
                  instance.get("id"), Objects.toString(instance.get("process"), "not running"));
      case Instant instant -> {
        Duration age = Duration.between(instant, Instant.now()).truncatedTo(ChronoUnit.SECONDS);
        String length = age.abs().toString().substring("PT".length()).toLowerCase(Locale.ROOT);
        yield age.isNegative()
            ? "%s (in %s)".formatted(instant, length)
            : "%s (%s ago)".formatted(instant, length);
      }
      default -> value.toString();
    };
  }
}
