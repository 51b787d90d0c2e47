package dev.picket.cli;

import dev.picket.internal.jcache.AdminClient;
import dev.picket.internal.namespace.InstanceReport;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "instances",
    description = "Lists the instances, and measures how long each makes writers wait.")
final class InstancesCommand extends AbstractCommand {
  private static final int MAX_SECONDS = 3600;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long to measure, at most 3600. Default: 2.")
  private int seconds = 2;

  @Override
  Result run(Context context) {
    if (seconds < 1 || seconds > MAX_SECONDS) {
      throw new CommandException(
          ExitCode.USAGE, "--seconds must be 1 to %d, not %d".formatted(MAX_SECONDS, seconds));
    }
    List<InstanceReport> reports;
    try (AdminClient client = context.openClient()) {
      context.progress().setStep("Measuring the instances");
      reports = client.namespace.measureOtherInstances(Duration.ofSeconds(seconds));
    }
    if (reports.isEmpty()) {
      return Result.ofLine(
          ExitCode.NEGATIVE_RESULT,
          List.of(),
          "Namespace '%s' has no instances".formatted(context.getNamespace()));
    }
    return new Result(
        reports.stream().allMatch(report -> report.state() == InstanceReport.State.OK)
            ? ExitCode.OK
            : ExitCode.NEGATIVE_RESULT,
        Lists.map(reports, InstancesCommand::toJson),
        terminal -> printText(terminal, reports));
  }

  private static Map<String, @Nullable Object> toJson(InstanceReport report) {
    var name = InstanceName.parse(report.name());
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("id", name.id());
    fields.put("process", name.process());
    fields.put("state", report.state());
    fields.put("lease", report.lease());
    fields.put("heartbeatsPerSecond", report.heartbeatsPerSecond());
    fields.put("medianAckMillis", toMillis(report.medianAck()));
    fields.put("maxAckMillis", toMillis(report.maxAck()));
    fields.put("pendingRevocations", report.pendingRevocationCount());
    fields.put("entries", report.entryCount());
    return fields;
  }

  private static @Nullable Double toMillis(@Nullable Duration duration) {
    return duration == null ? null : duration.toNanos() / 1e6;
  }

  private static void printText(Terminal terminal, List<InstanceReport> reports) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "ID",
            "PROCESS",
            "STATE",
            "LEASE",
            "HEARTBEATS/S",
            "ACK MS",
            "MAX MS",
            "PENDING",
            "ENTRIES"));
    reports.forEach(report ->
        rows.add(toJson(report).values().stream().map(InstancesCommand::formatCell).toList()));
    terminal.printTable(rows);
    for (InstanceReport report : reports) {
      if (findAdvice(report.state()) instanceof String advice) {
        terminal.printLine(InstanceName.parse(report.name()).process() + " " + advice);
      }
    }
  }

  private static String formatCell(@Nullable Object value) {
    return value instanceof Double number
        ? String.format(Locale.ROOT, "%.1f", number)
        : Objects.toString(value, "-");
  }

  private static @Nullable String findAdvice(InstanceReport.State state) {
    return switch (state) {
      case OK -> null;
      case SLOW ->
          "delays writes of the keys that it has read. Check its GC pauses, CPU limit and latency to Redis, or set picket.leases = off on it";
      case NO_LEASE ->
          "has lost its lease, so each of its reads calls Redis. Check its GC pauses and its connection to Redis";
      case STALLED ->
          "sends no heartbeats: it is paused, disconnected or dead. It delays writers once, and is removed after 10 s";
      case DISCONNECTED ->
          "is listed only in Scylla: it has died in the last minute, or uses another Redis or protocol version";
    };
  }
}
