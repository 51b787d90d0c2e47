package dev.picket.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChildJvmTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  static final class Echo {
    public static void main(String[] args) {
      for (String line = IO.readln(); line != null; line = IO.readln()) {
        if (line.equals("fail")) {
          throw new IllegalStateException("asked to fail");
        }
        IO.println(System.getProperty("prefix", "") + line + String.join("", args));
      }
    }
  }

  /**
   * Starts and freezes a server and a child JVM, and prints their pids and the temporary directory.
   */
  static final class Parent {
    public static void main(String[] args) {
      RedisServer.start().close();
      RedisServer redis = RedisServer.start();
      ChildJvm child = ChildJvm.of(Echo.class).start();
      child.ask("ready?");
      redis.freeze();
      child.freeze();
      IO.println(redis.pid());
      IO.println(child.pid());
      IO.println(redis.directory.getParent());
      IO.readln();
    }
  }

  @Test
  void exchangesLinesUntilInputIsClosed() {
    try (var child = ChildJvm.of(Echo.class).property("prefix", "a b:").arguments("!").start()) {
      assertThat(child.ask("grüß")).isEqualTo("a b:grüß!");

      child.send("last");
      child.closeInput();

      assertThat(child.awaitExit(TIMEOUT)).isZero();
      assertThat(child.receive()).isEqualTo("a b:last!");
    }
  }

  @Test
  void frozenChildTimesOutAndRepliesAfterThaw() {
    try (var child = ChildJvm.of(Echo.class).start()) {
      child.freeze();
      assertThatThrownBy(() -> child.ask("hello", Duration.ofMillis(500)))
          .hasMessageContaining("no line within");

      child.thaw();

      assertThat(child.receive()).isEqualTo("hello");
    }
  }

  @Test
  void failureMessageContainsLogOfCrashedChild() {
    try (var child = ChildJvm.of(Echo.class).start()) {
      assertThatThrownBy(() -> child.ask("fail"))
          .hasMessageContainingAll("has exited", "asked to fail");
    }
  }

  @Test
  void frozenProcessesAndFilesAreRemovedWhenParentIsKilled() {
    try (var parent = ChildJvm.of(Parent.class).start()) {
      ProcessHandle redis = ProcessHandle.of(Long.parseLong(parent.receive())).orElseThrow();
      ProcessHandle child = ProcessHandle.of(Long.parseLong(parent.receive())).orElseThrow();
      Path files = Path.of(parent.receive());
      assertThat(files).exists();
      assertThat(isRunning(redis) && isRunning(child)).isTrue();

      parent.kill();

      await()
          .atMost(TIMEOUT)
          .until(() -> !isRunning(redis) && !isRunning(child) && !Files.exists(files));
    }
  }

  /** A zombie process counts as alive, but has no command. */
  private static boolean isRunning(ProcessHandle process) {
    return process.info().command().isPresent();
  }
}
