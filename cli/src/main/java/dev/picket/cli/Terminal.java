package dev.picket.cli;

import dev.picket.internal.util.Lists;
import dev.picket.internal.util.TerminalText;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/** The standard streams. Every text that it prints has its control characters escaped. */
final class Terminal {
  private static final Duration TERMINAL_TIMEOUT = Duration.ofMinutes(10);

  /** A pipe that stays open, as under a job scheduler, must not block the command. */
  private static final Duration PIPE_TIMEOUT = Duration.ofSeconds(2);

  final PrintWriter out;
  final PrintWriter err;
  private final BufferedReader in;
  private final Duration inputTimeout;

  Terminal(Reader in, Duration inputTimeout, Writer out, Writer err) {
    this.in = new BufferedReader(in);
    this.inputTimeout = inputTimeout;
    this.out = new PrintWriter(out, true);
    this.err = new PrintWriter(err, true);
  }

  static Terminal ofProcess() {
    return new Terminal(
        new InputStreamReader(System.in, System.err.charset()),
        isInputTerminal() ? TERMINAL_TIMEOUT : PIPE_TIMEOUT,
        new OutputStreamWriter(System.out, System.out.charset()),
        new OutputStreamWriter(System.err, System.err.charset()));
  }

  /** There is no {@code Console} while only the output is redirected, as in {@code | jq}. */
  private static boolean isInputTerminal() {
    try {
      return Path.of("/dev/stdin").toRealPath().toString().matches("/dev/(?:pts/|tty).*")
          || hasConsole();
    } catch (IOException _) {
      return hasConsole();
    }
  }

  private static boolean hasConsole() {
    return System.console() instanceof Console console && console.isTerminal();
  }

  void printLine(String text) {
    out.println(TerminalText.escapeControls(text));
  }

  /** Prints to standard error, which keeps standard output parseable. */
  void printMessage(String text) {
    err.println(TerminalText.escapeControls(text));
  }

  /** Prints {@code rows}, which have equal lengths, in aligned columns. */
  void printTable(List<List<String>> rows) {
    List<List<String>> cells = Lists.map(rows, row -> Lists.map(row, TerminalText::escapeControls));
    int[] widths = new int[rows.getFirst().size()];
    cells.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
    for (List<String> row : cells) {
      var line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        line.append(row.get(i)).repeat(' ', widths[i] - row.get(i).length() + 2);
      }
      out.println(line.toString().stripTrailing());
    }
  }

  /** Prints maps, collections, numbers, booleans and nulls as such, and the rest as strings. */
  void printJson(Object value) {
    var text = new StringWriter();
    var factory = JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    try (JsonGenerator generator = factory.createGenerator(ObjectWriteContext.empty(), text)) {
      writeJson(generator, value);
    }
    printLine(text.toString());
  }

  private static void writeJson(JsonGenerator generator, @Nullable Object value) {
    switch (value) {
      case null -> generator.writeNull();
      case Boolean flag -> generator.writeBoolean(flag);
      case Number number -> generator.writeNumber(number.toString());
      case Map<?, ?> fields -> {
        generator.writeStartObject();
        fields.forEach(
            (name, field) -> writeJson(generator.writeName(String.valueOf(name)), field));
        generator.writeEndObject();
      }
      case Collection<?> items -> {
        generator.writeStartArray();
        items.forEach(item -> writeJson(generator, item));
        generator.writeEndArray();
      }
      default -> generator.writeString(value.toString());
    }
  }

  /** Prints {@code prompt}, and returns the next line of input, or null if none arrives. */
  @Nullable String readAnswer(String prompt) {
    err.print(TerminalText.escapeControls(prompt) + " ");
    err.flush();
    var answer = new FutureTask<>(in::readLine);
    Thread.ofPlatform().daemon().start(answer);
    try {
      return answer.get(inputTimeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return null;
    } catch (ExecutionException | TimeoutException _) {
      return null;
    } finally {
      // Only a terminal echoes the line break.
      if (!inputTimeout.equals(TERMINAL_TIMEOUT)) {
        err.println();
      }
    }
  }
}
