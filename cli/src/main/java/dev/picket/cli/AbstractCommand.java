package dev.picket.cli;

import dev.picket.internal.jcache.AdminClient;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/** Reads the settings, runs a command, and prints its result as text or as JSON. */
abstract class AbstractCommand implements Callable<Integer> {
  /** What a running command has access to. */
  record Context(ApplicationSettings settings, Terminal terminal, Progress progress) {
    /** Joins the namespace. Throws if Redis is unavailable. */
    AdminClient openClient() {
      progress.setStep("Connecting");
      AdminClient client =
          AdminClient.open(settings.uri(), settings.loader(), settings.properties());
      requireAvailable(client, settings.shared().redis(), client.getStatus().redisProblem());
      return client;
    }

    /** Also throws if Scylla is unavailable, before a deletion could be left in doubt. */
    AdminClient openClientForRows() {
      AdminClient client = openClient();
      requireAvailable(client, settings.shared().scylla(), client.getStatus().scyllaProblem());
      return client;
    }

    private static void requireAvailable(
        AdminClient client, @Nullable Object server, @Nullable String problem) {
      if (problem != null) {
        client.close();
        throw new CommandException(
            ExitCode.FAILED,
            "%s is unavailable: %s. Run 'picket check'".formatted(server, problem));
      }
    }

    String getNamespace() {
      return settings.shared().namespace();
    }
  }

  /** A command's outcome: {@code json} for {@link Terminal#printJson}, or else its text. */
  record Result(int exitCode, Object json, Consumer<Terminal> textPrinter) {
    static Result ofLine(int exitCode, Object json, String line) {
      return new Result(exitCode, json, terminal -> terminal.printLine(line));
    }
  }

  @ParentCommand private @Nullable Main parent;

  abstract Result run(Context context);

  @Override
  public final Integer call() throws IOException {
    Main main = Objects.requireNonNull(parent);
    if (main.verbose) {
      Logger.getLogger("").addHandler(new TerminalLogHandler(main.terminal));
    }
    Result result;
    try (var classPath = ApplicationClassPath.open(main.settings.classPath);
        var progress = new Progress(main.terminal)) {
      var settings = ApplicationSettings.load(main.settings, classPath.loader, main.environment);
      result = run(new Context(settings, main.terminal, progress));
    }
    if (main.json) {
      main.terminal.printJson(result.json);
    } else {
      result.textPrinter.accept(main.terminal);
    }
    return result.exitCode;
  }

  private static final class TerminalLogHandler extends Handler {
    private final Terminal terminal;
    private final SimpleFormatter formatter = new SimpleFormatter();

    TerminalLogHandler(Terminal terminal) {
      this.terminal = terminal;
    }

    @Override
    public void publish(LogRecord entry) {
      terminal.printMessage(entry.getLevel() + " " + formatter.formatMessage(entry));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
