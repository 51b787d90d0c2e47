package dev.picket.cli;

/** The tool's exit codes, which scripts depend on. */
final class ExitCode {
  static final int OK = 0;
  static final int FAILED = 1;
  static final int USAGE = 2;
  static final int NEGATIVE_RESULT = 3;
  static final int NOT_CONFIRMED = 4;

  private ExitCode() {}
}
