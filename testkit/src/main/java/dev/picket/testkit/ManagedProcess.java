package dev.picket.testkit;

/** A process that a test can kill or suspend. Closing kills it and deletes its files. */
public interface ManagedProcess extends AutoCloseable {
  long pid();

  boolean isAlive();

  /** Sends SIGKILL, and returns once the process has exited. */
  void kill();

  /** Sends SIGSTOP: the process keeps its connections open, but does not respond. */
  void freeze();

  /** Sends SIGCONT. */
  void thaw();

  /** Returns the last 16 KiB of the process's log. */
  String log();

  @Override
  void close();
}
