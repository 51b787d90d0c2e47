package dev.picket.cli;

import dev.picket.internal.config.Finding;
import dev.picket.internal.namespace.ServerChecks;
import dev.picket.internal.util.Lists;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description =
        "Tests the servers' connections, TLS, permissions, versions, settings and latency, and says what to change.")
final class CheckCommand extends AbstractCommand {
  @Option(names = "--strict", description = "Exits with 3 for a warning too.")
  private boolean strict;

  @Override
  Result run(Context context) {
    context.progress().setStep("Checking the servers");
    List<Finding> findings =
        ServerChecks.checkServers(context.settings().shared(), context.settings().loader());
    Finding.Severity limit = strict ? Finding.Severity.WARNING : Finding.Severity.ERROR;
    return new Result(
        findings.stream().anyMatch(finding -> finding.severity().compareTo(limit) >= 0)
            ? ExitCode.NEGATIVE_RESULT
            : ExitCode.OK,
        Lists.map(findings, CheckCommand::toJson),
        terminal -> printText(terminal, findings));
  }

  private static Map<String, @Nullable Object> toJson(Finding finding) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("server", finding.server());
    fields.put("check", finding.check());
    fields.put("severity", finding.severity());
    fields.put("detail", finding.detail());
    fields.put("advice", finding.advice());
    return fields;
  }

  private static void printText(Terminal terminal, List<Finding> findings) {
    String server = "";
    for (Finding finding : findings) {
      if (!finding.server().equals(server)) {
        server = finding.server();
        terminal.printLine(server);
      }
      terminal.printLine(
          "  %-8s %s: %s".formatted(finding.severity(), finding.check(), finding.detail()));
      if (finding.advice() instanceof String advice) {
        terminal.printLine("           -> " + advice);
      }
    }
  }
}
