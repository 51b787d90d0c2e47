package dev.picket.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JavaSamplesTest {
  @TempDir Path outputDirectory;

  @Test
  void everySampleCompiles() throws IOException {
    List<Page> pages = Page.readAll();

    assertThat(pages).flatMap(page -> page.getSamples("java")).isNotEmpty();
    assertThat(JavaSamples.findCompileErrors(pages, outputDirectory)).isEmpty();
  }

  @Test
  void errorInEachKindOfSampleReportsPageLine() throws IOException {
    var page =
        Page.of(
            Path.of("a.md"),
            """
            ```java
            cache.put("key", 1);
            ```
            ```java
            class Counter {
              int count;
              Missing missing;
            }
            ```
            ```java
            void add() {
              count++;
              total++;
            }
            ```
            """);

    assertThat(JavaSamples.findCompileErrors(List.of(page), outputDirectory))
        .map(error -> error.substring(0, error.indexOf(": ")))
        .containsOnly("a.md:2", "a.md:7", "a.md:13");
  }
}
