package dev.picket.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinksTest {
  @Test
  void everyRelativeLinkHasTarget() throws IOException {
    assertThat(Page.readAll()).isNotEmpty().flatMap(LinksTest::findBrokenLinks).isEmpty();
  }

  @Test
  void findsMissingFilesAndAnchors(@TempDir Path directory) throws IOException {
    Files.writeString(directory.resolve("b.md"), "# Why `get`, or not?\n# Twice\n# Twice");
    var page =
        Page.of(
            directory.resolve("a.md"),
            """
            # Here
            [1](#here) [2](b.md#why-get-or-not) [3](b.md#twice-1) [4](https://example.com/c.md)

            | table |
            |---|
            | [5](#there) [6](b.md#here) [7](c.md) ![8](d.svg) |
            """);

    assertThat(findBrokenLinks(page))
        .containsExactly("a.md: #there", "a.md: b.md#here", "a.md: c.md", "a.md: d.svg");
  }

  private static List<String> findBrokenLinks(Page page) {
    return page.getLinks().stream()
        .map(URI::create)
        .filter(link -> !link.isAbsolute() && !hasTarget(page, link))
        .map(link -> page + ": " + link)
        .toList();
  }

  private static boolean hasTarget(Page page, URI link) {
    if (link.getPath().isEmpty()) {
      return page.getAnchors().contains(link.getFragment());
    }
    Path file = page.file().resolveSibling(link.getPath());
    return Files.exists(file)
        && (link.getFragment() == null
            || Page.read(file).getAnchors().contains(link.getFragment()));
  }
}
