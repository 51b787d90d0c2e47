package dev.picket.cli;

/** Ends a command with a message for the operator and an {@link ExitCode}. */
final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final int exitCode;

  CommandException(int exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }
}
