package dev.picket.bench.hibernate;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Attributes a thread's Flight Recorder samples to Picket or to a package of Hibernate. */
final class JfrProfiler {
  private static final String PICKET = "Picket";

  private JfrProfiler() {}

  /**
   * Runs {@code task} and returns three table cells: the sample count, Picket's share, and the
   * Hibernate packages with the most samples.
   */
  static String profileTask(Runnable task) throws IOException {
    Path file = Files.createTempFile("profile", ".jfr");
    try (var recording = new Recording()) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
      recording.start();
      task.run();
      recording.stop();
      recording.dump(file);
    }
    long threadId = Thread.currentThread().threadId();
    Map<String, Long> samplesByComponent =
        RecordingFile.readAllEvents(file).stream()
            .filter(sample -> sample.getThread("sampledThread").getJavaThreadId() == threadId)
            .collect(Collectors.groupingBy(JfrProfiler::getComponent, Collectors.counting()));
    long sampleCount = samplesByComponent.values().stream().mapToLong(count -> count).sum();
    long picketSampleCount = samplesByComponent.getOrDefault(PICKET, 0L);
    String largest =
        samplesByComponent.entrySet().stream()
            .filter(component -> !component.getKey().equals(PICKET))
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(4)
            .map(component ->
                "`%s` %d%%".formatted(component.getKey(), 100 * component.getValue() / sampleCount))
            .collect(Collectors.joining(", "));
    return "%d | %d%% | %s"
        .formatted(sampleCount, Math.round(100.0 * picketSampleCount / sampleCount), largest);
  }

  /**
   * Returns {@link #PICKET} if Picket is on the stack, otherwise the innermost Hibernate package.
   */
  private static String getComponent(RecordedEvent sample) {
    List<String> classes =
        sample.getStackTrace().getFrames().stream()
            .map(frame -> frame.getMethod().getType().getName())
            .toList();
    if (classes.stream().anyMatch(name -> name.startsWith("dev.picket.hibernate."))) {
      return PICKET;
    }
    return classes.stream()
        .filter(name -> name.startsWith("org.hibernate."))
        .findFirst()
        .map(name -> name.split("\\.", -1)[2])
        .orElse("other");
  }
}
