package dev.picket.production;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/**
 * Captures the log records of one test's managers and their libraries. It is a class loader because
 * a manager's threads use it as their context class loader, which separates concurrent tests.
 */
final class LogCapture extends ClassLoader {
  static {
    Logger.getLogger("").addHandler(new RoutingHandler());
  }

  private final List<String> lines = new CopyOnWriteArrayList<>();

  LogCapture() {
    super(LogCapture.class.getClassLoader());
  }

  /** Returns each record at INFO or above, with its stack trace. */
  List<String> getLines() {
    return List.copyOf(lines);
  }

  private static final class RoutingHandler extends Handler {
    @Override
    public void publish(LogRecord record) {
      if (Thread.currentThread().getContextClassLoader() instanceof LogCapture capture) {
        capture.lines.add(new SimpleFormatter().format(record));
      }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
