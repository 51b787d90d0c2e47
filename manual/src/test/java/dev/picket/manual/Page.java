package dev.picket.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.text.TextContentRenderer;

/** A Markdown file of the manual. */
record Page(Path file, Node document) {
  private static final Path ROOT = Path.of("..");

  /**
   * A fenced code block. {@code text} starts on the line after {@code fenceLine}, which is 1-based.
   */
  record Sample(Page page, int fenceLine, String text) {
    @Override
    public String toString() {
      return page + ":" + fenceLine;
    }
  }

  static List<Page> readAll() throws IOException {
    try (var rootFiles = Files.list(ROOT);
        var docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(rootFiles, docs)
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .map(Page::read)
          .toList();
    }
  }

  static Page read(Path file) {
    try {
      return of(file, Files.readString(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Page of(Path file, String markdown) {
    var parser = Parser.builder().includeSourceSpans(IncludeSourceSpans.BLOCKS).build();
    return new Page(file, parser.parse(markdown));
  }

  List<Sample> getSamples(String language) {
    return findNodes(FencedCodeBlock.class)
        .filter(block -> language.equals(block.getInfo()))
        .map(block ->
            new Sample(
                this, block.getSourceSpans().getFirst().getLineIndex() + 1, block.getLiteral()))
        .toList();
  }

  List<String> getLinks() {
    return Stream.concat(
            findNodes(Link.class).map(Link::getDestination),
            findNodes(Image.class).map(Image::getDestination))
        .toList();
  }

  /** Returns the anchors that GitHub generates for the headings. */
  Set<String> getAnchors() {
    var renderer = TextContentRenderer.builder().build();
    var anchors = new HashSet<String>();
    for (Heading heading : findNodes(Heading.class).toList()) {
      String title = renderer.render(heading).strip().toLowerCase(Locale.ROOT);
      String slug = title.replaceAll("[^\\p{L}\\p{N}_ -]", "").replace(' ', '-');
      String anchor = slug;
      for (int suffix = 1; !anchors.add(anchor); suffix++) {
        anchor = slug + "-" + suffix;
      }
    }
    return anchors;
  }

  private <T> Stream<T> findNodes(Class<T> type) {
    return streamSubtree(document).filter(type::isInstance).map(type::cast);
  }

  private static Stream<Node> streamSubtree(Node node) {
    var children = Stream.iterate(node.getFirstChild(), child -> child != null, Node::getNext);
    return Stream.concat(Stream.of(node), children.flatMap(Page::streamSubtree));
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }
}
