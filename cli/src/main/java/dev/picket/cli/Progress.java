package dev.picket.cli;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Prints a command's current step to standard error, once per {@link #INTERVAL}. */
final class Progress implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofSeconds(3);

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  /** Null while the command waits for input or prints its result. */
  private volatile @Nullable String step;

  Progress(Terminal terminal) {
    long startedAt = System.nanoTime();
    Runnable printStep =
        () -> {
          if (step instanceof String current) {
            long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startedAt);
            terminal.printMessage("[%d s] %s...".formatted(seconds, current));
          }
        };
    var _ =
        timer.scheduleAtFixedRate(
            printStep, INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
  }

  void setStep(@Nullable String description) {
    step = description;
  }

  @Override
  public void close() {
    timer.close();
  }
}
