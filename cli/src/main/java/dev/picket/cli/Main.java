package dev.picket.cli;

import dev.picket.internal.util.Throwables;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.logging.LogManager;
import java.util.stream.Stream;
import javax.cache.CacheException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The entry point, and the root of the commands. */
@Command(
    name = "picket",
    description = "Inspects and administers a Picket namespace.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.VersionProvider.class,
    scope = CommandLine.ScopeType.INHERIT,
    usageHelpWidth = 100,
    subcommands = {
      InstancesCommand.class,
      CachesCommand.class,
      InspectCommand.class,
      EvictCommand.class,
      ClearCommand.class,
      InvalidateTagCommand.class,
      DropCommand.class,
      CheckCommand.class
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Success",
      "1:Invalid settings, or a server is unavailable",
      "2:Invalid arguments, or an ambiguous key",
      "3:Nothing was found, an instance is not OK, or a check found an error",
      "4:Not confirmed, so nothing was deleted"
    })
public final class Main {
  @Mixin final SettingsOptions settings = new SettingsOptions();

  @Option(
      names = "--json",
      scope = CommandLine.ScopeType.INHERIT,
      description = "Prints the result or the error as JSON.")
  boolean json;

  @Option(
      names = {"-v", "--verbose"},
      scope = CommandLine.ScopeType.INHERIT,
      description = "Prints Picket's log to standard error.")
  boolean verbose;

  final Terminal terminal;
  final Map<String, String> environment;

  Main(Terminal terminal, Map<String, String> environment) {
    this.terminal = terminal;
    this.environment = environment;
  }

  public static void main(String[] arguments) {
    // The commands report each failure that the log would.
    LogManager.getLogManager().reset();
    System.exit(new Main(Terminal.ofProcess(), System.getenv()).execute(arguments));
  }

  /** Returns the exit code. */
  int execute(String... arguments) {
    if (Stream.of(arguments).anyMatch(argument -> argument.contains("\uFFFD"))) {
      return reportError(
          ExitCode.USAGE, "An argument is not text in the locale's encoding. Set LC_ALL=C.UTF-8");
    }
    return new CommandLine(this)
        // A key or a tag can begin with '@'.
        .setExpandAtFiles(false)
        .setOut(terminal.out)
        .setErr(terminal.err)
        .setParameterExceptionHandler((failure, _) -> {
          json |= List.of(arguments).contains("--json");
          String command = failure.getCommandLine().getCommandSpec().qualifiedName();
          return reportError(
              ExitCode.USAGE, "%s. See '%s --help'".formatted(failure.getMessage(), command));
        })
        .setExecutionExceptionHandler((failure, _, _) -> reportFailure(failure))
        .execute(arguments);
  }

  private int reportFailure(Exception failure) {
    return switch (failure) {
      case CommandException e -> reportError(e.exitCode, Throwables.getMessage(e));
      case CacheException _, IllegalStateException _ ->
          reportError(ExitCode.FAILED, Throwables.getMessage(failure));
      default -> reportError(ExitCode.FAILED, failure.toString());
    };
  }

  private int reportError(int exitCode, String message) {
    // The message can quote an argument, which can be a Redis URL.
    String redacted = message.replaceAll("(?is)(redis[\\w-]*://).*@", "$1***@");
    terminal.printMessage("picket: " + redacted);
    if (json) {
      terminal.printJson(Map.of("error", redacted));
    }
    return exitCode;
  }

  static final class VersionProvider implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"picket " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
