package dev.picket.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A table as {@link Formats#formatTable} writes it. */
record MarkdownTable(List<String> header, List<List<String>> rows) {
  /** Returns a table with no columns if {@code text} has no table. */
  static MarkdownTable parse(String text) {
    List<List<String>> lines =
        text.lines()
            .filter(line -> line.startsWith("| "))
            .map(line -> List.of(line.substring(2, line.length() - 2).split(" \\| ", -1)))
            .toList();
    return lines.isEmpty()
        ? new MarkdownTable(List.of(), List.of())
        : new MarkdownTable(lines.getFirst(), lines.subList(1, lines.size()));
  }

  /** Returns the index of the column, ignoring stale read counts in headings, or -1. */
  int findColumn(String heading) {
    return header.stream().map(MarkdownTable::removeCounts).toList().indexOf(removeCounts(heading));
  }

  /**
   * Replaces each row whose first {@code keyColumnCount} cells equal those of a row of {@code
   * update}, and appends the other rows of {@code update}. Columns are matched by heading.
   */
  MarkdownTable mergeRows(MarkdownTable update, int keyColumnCount) {
    List<String> mergedHeader = new ArrayList<>(header);
    update.header.stream().filter(heading -> findColumn(heading) < 0).forEach(mergedHeader::add);
    List<List<String>> merged = new ArrayList<>(selectColumns(mergedHeader));
    for (List<String> row : update.selectColumns(mergedHeader)) {
      List<String> key = row.subList(0, keyColumnCount);
      IntStream.range(0, merged.size())
          .filter(index -> merged.get(index).subList(0, keyColumnCount).equals(key))
          .findFirst()
          .ifPresentOrElse(index -> merged.set(index, row), () -> merged.add(row));
    }
    return new MarkdownTable(mergedHeader, merged);
  }

  String format() {
    return Formats.formatTable(header, rows);
  }

  /** A heading that this table lacks gets empty cells. */
  private List<List<String>> selectColumns(List<String> headings) {
    List<Integer> indexes = headings.stream().map(this::findColumn).toList();
    return rows.stream()
        .map(row -> indexes.stream().map(index -> index < 0 ? "" : row.get(index)).toList())
        .toList();
  }

  private static String removeCounts(String heading) {
    return heading.replaceFirst(" \\(stale reads: .*", "");
  }
}
