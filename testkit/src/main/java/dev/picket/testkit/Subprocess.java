package dev.picket.testkit;

import static dev.picket.testkit.support.Polling.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.picket.testkit.support.ProcessReaper;
import dev.picket.testkit.support.UncheckedIo;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A process with a temporary directory and a log file, both of which persist across restarts. */
abstract class Subprocess implements ManagedProcess {
  private static final int LOG_TAIL_BYTES = 16 * 1024;

  final Path directory;
  private final String name;
  private final Path log;
  private volatile @Nullable Process process;

  Subprocess(String name) {
    this.name = name;
    directory = ProcessReaper.createTempDirectory(name);
    log = UncheckedIo.writeFile(directory.resolve("output.log"), "");
  }

  /** Starts a process whose standard error goes to the log. */
  final Process launch(ProcessBuilder builder) {
    Process started =
        ProcessReaper.startProcess(builder.redirectError(Redirect.appendTo(log.toFile())));
    process = started;
    return started;
  }

  /**
   * Starts {@code command} in {@link #directory}, with standard output and standard error in the
   * log.
   */
  final void launchServer(List<String> command) {
    launch(
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectOutput(Redirect.appendTo(log.toFile())));
  }

  /**
   * Waits until {@code ready} returns true. Closes the process and throws if it exits or the wait
   * times out.
   */
  final void awaitReady(BooleanSupplier ready) {
    try {
      await(name + " to start")
          .until(() -> {
            if (!isAlive()) {
              throw new IllegalStateException(
                  name + " exited with status " + getProcess().exitValue());
            }
            return ready.getAsBoolean();
          });
    } catch (RuntimeException e) {
      var failure = new IllegalStateException(name + " did not start. Its log:\n" + log(), e);
      close();
      throw failure;
    }
  }

  final Process getProcess() {
    return requireNonNull(process, name + " was never started");
  }

  @Override
  public long pid() {
    return getProcess().pid();
  }

  @Override
  public boolean isAlive() {
    return getProcess().isAlive();
  }

  @Override
  public void kill() {
    // Unlike Process.destroyForcibly, this leaves the process's buffered output readable.
    getProcess().toHandle().destroyForcibly();
    getProcess().onExit().join();
  }

  @Override
  public void freeze() {
    sendSignal("STOP");
  }

  @Override
  public void thaw() {
    sendSignal("CONT");
  }

  private void sendSignal(String signal) {
    var command = new ProcessBuilder("sh", "-c", "kill -" + signal + " " + pid());
    if (!isAlive() || UncheckedIo.get(() -> command.start().waitFor()) != 0) {
      throw new IllegalStateException("Cannot send SIG" + signal + ": " + name + " has exited");
    }
  }

  @Override
  public String log() {
    return UncheckedIo.get(() -> {
      try (var in = Files.newInputStream(log)) {
        in.skipNBytes(Math.max(0, Files.size(log) - LOG_TAIL_BYTES));
        return new String(in.readAllBytes(), UTF_8);
      }
    });
  }

  @Override
  public void close() {
    kill();
    UncheckedIo.deleteRecursively(directory);
  }
}
