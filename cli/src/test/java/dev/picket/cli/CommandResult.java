package dev.picket.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** One run of the tool in this JVM. */
record CommandResult(int exitCode, String out, String err) {
  static CommandResult runCommand(Reader input, List<String> arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    var terminal = new Terminal(input, Duration.ofMillis(500), out, err);
    int exitCode = new Main(terminal, Map.of()).execute(arguments.toArray(String[]::new));
    return new CommandResult(exitCode, out.toString(), err.toString());
  }

  static Path writeSettings(Path directory, Properties settings) throws IOException {
    Path file = directory.resolve("application.properties");
    try (Writer writer = Files.newBufferedWriter(file)) {
      settings.store(writer, null);
    }
    return file;
  }

  CommandResult assertExitCode(int expected) {
    assertThat(exitCode).as(out + err).isEqualTo(expected);
    return this;
  }
}
