package dev.picket.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.testkit.support.UncheckedIo;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Runs a main class in a child JVM with this JVM's class path. The child ends when this JVM does.
 * They exchange UTF-8 lines over the child's standard input and output; its standard error is its
 * {@link #log}.
 */
public final class ChildJvm extends Subprocess {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

  // In both queues, an empty element marks the end of the stream.
  private final BlockingQueue<Optional<String>> input = new LinkedBlockingQueue<>();
  private final BlockingQueue<Optional<String>> output = new LinkedBlockingQueue<>();
  private final String mainClass;

  private ChildJvm(Builder builder) {
    super("jvm");
    mainClass = builder.mainClass;
    var command = new ProcessBuilder(UncheckedIo.getJdkToolPath("java"));
    command.command().addAll(List.of("-Dstdin.encoding=UTF-8", "-Dstdout.encoding=UTF-8"));
    command.command().addAll(List.of("-Dstderr.encoding=UTF-8", "-XX:-UsePerfData"));
    command.command().add("-Djava.io.tmpdir=" + directory);
    command.command().addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.command().addAll(builder.options);
    command.command().add(mainClass);
    command.command().addAll(builder.arguments);
    command.environment().putAll(builder.environment);
    Process process = launch(command);
    // Platform threads, since pipe I/O would block a virtual thread's carrier.
    Thread.ofPlatform().daemon().name("child-input").start(() -> writeInput(process));
    Thread.ofPlatform().daemon().name("child-output").start(() -> readOutput(process));
  }

  public static Builder of(Class<?> mainClass) {
    return new Builder(mainClass.getName());
  }

  /**
   * Queues {@code line} for the child's standard input. Never blocks, even if the child is frozen
   * or has exited.
   */
  public void send(String line) {
    input.add(Optional.of(line));
  }

  /** Closes the child's standard input, after the lines sent so far. */
  public void closeInput() {
    input.add(Optional.empty());
  }

  /** Returns the child's next output line, with a timeout of one minute. */
  public String receive() {
    return receive(DEFAULT_TIMEOUT);
  }

  /**
   * Returns the child's next output line. Throws, with the child's log, if none arrives within
   * {@code timeout}.
   */
  public String receive(Duration timeout) {
    return poll(timeout)
        .orElseThrow(
            () -> createFailure(isAlive() ? "printed no line within " + timeout : "has exited"));
  }

  /**
   * Returns the child's next output line; empty after {@code timeout}, or immediately if its output
   * has ended.
   */
  public Optional<String> poll(Duration timeout) {
    return UncheckedIo.get(() -> {
      Optional<String> line = output.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
      if (line == null) {
        return Optional.empty();
      }
      if (line.isEmpty()) {
        output.add(line);
      }
      return line;
    });
  }

  /** Sends {@code line}, and returns the child's next output line. */
  public String ask(String line) {
    return ask(line, DEFAULT_TIMEOUT);
  }

  public String ask(String line, Duration timeout) {
    send(line);
    return receive(timeout);
  }

  /** Waits up to {@code timeout} for the child to exit, and returns its exit status. */
  public int awaitExit(Duration timeout) {
    if (!UncheckedIo.get(() -> getProcess().waitFor(timeout))) {
      throw createFailure("did not exit within " + timeout);
    }
    return getProcess().exitValue();
  }

  private IllegalStateException createFailure(String problem) {
    return new IllegalStateException(mainClass + " " + problem + ". Its log:\n" + log());
  }

  private void writeInput(Process process) {
    try (BufferedWriter writer = process.outputWriter(UTF_8)) {
      for (var line = input.take(); line.isPresent(); line = input.take()) {
        writer.write(line.get());
        writer.newLine();
        writer.flush();
      }
    } catch (IOException | InterruptedException _) {
      // The child has exited, which the next receive reports.
    }
  }

  private void readOutput(Process process) {
    try (BufferedReader reader = process.inputReader(UTF_8)) {
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        output.add(Optional.of(line));
      }
    } catch (IOException _) {
      // A broken pipe is treated as the end of the stream.
    }
    process.onExit().join();
    output.add(Optional.empty());
    closeInput();
  }

  /** The options of a child JVM. A builder can start any number of them. */
  public static final class Builder {
    private final String mainClass;
    private final List<String> options = new ArrayList<>();
    private final List<String> arguments = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();

    private Builder(String mainClass) {
      this.mainClass = mainClass;
    }

    /** Adds options of the {@code java} command, such as {@code -Xmx256m}. */
    public Builder jvmOptions(String... options) {
      this.options.addAll(List.of(options));
      return this;
    }

    public Builder property(String name, String value) {
      return jvmOptions("-D" + name + "=" + value);
    }

    /** Sets system properties, such as those of {@link Servers#settings()}. */
    public Builder properties(Properties properties) {
      properties
          .stringPropertyNames()
          .forEach(name -> property(name, properties.getProperty(name)));
      return this;
    }

    public Builder environment(String name, String value) {
      environment.put(name, value);
      return this;
    }

    public Builder arguments(String... arguments) {
      this.arguments.addAll(List.of(arguments));
      return this;
    }

    public ChildJvm start() {
      return new ChildJvm(this);
    }
  }
}
