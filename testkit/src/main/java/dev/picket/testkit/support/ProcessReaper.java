package dev.picket.testkit.support;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Kills child processes and deletes temporary directories when this JVM ends, even after {@code
 * kill -9}, where no shutdown hook runs. A shell, {@code reaper.sh}, does so when its pipe from
 * this JVM closes.
 */
public final class ProcessReaper {
  private static final Path ROOT = UncheckedIo.get(() -> Files.createTempDirectory("picket-test-"));
  private static final Process SHELL =
      UncheckedIo.get(() ->
          new ProcessBuilder(
                  "sh", "-c", UncheckedIo.readResourceText("reaper.sh"), "reaper", ROOT.toString())
              .redirectOutput(Redirect.DISCARD)
              .redirectError(Redirect.DISCARD)
              .start());

  private ProcessReaper() {}

  public static Path createTempDirectory(String name) {
    return UncheckedIo.get(() -> Files.createTempDirectory(ROOT, name + "-"));
  }

  public static Process startProcess(ProcessBuilder builder) {
    // The wrapper waits for one input line, which is sent after the reaper has registered the pid,
    // so the command never runs unregistered. The exec preserves the pid.
    var wrappedCommand = new ArrayList<>(List.of("sh", "-c", "read -r go && exec \"$@\"", "sh"));
    wrappedCommand.addAll(builder.command());
    Process process = UncheckedIo.get(() -> builder.command(wrappedCommand).start());
    sendCommand("register " + process.pid());
    // The operating system reuses pids, so an exited process must be unregistered.
    var _ = process.onExit().thenRun(() -> sendCommand("unregister " + process.pid()));
    writeLine(process.getOutputStream(), "");
    return process;
  }

  private static synchronized void sendCommand(String line) {
    writeLine(SHELL.getOutputStream(), line);
  }

  private static void writeLine(OutputStream out, String line) {
    UncheckedIo.run(() -> {
      out.write((line + "\n").getBytes(US_ASCII));
      out.flush();
    });
  }
}
