package dev.picket.bench.report;

import com.google.errorprone.annotations.FormatMethod;
import dev.picket.bench.catalog.BenchmarkCase;
import dev.picket.bench.catalog.CaseCatalog;
import dev.picket.bench.client.Provider;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** The main cases as an SVG: a bar for each provider's time per call, on a logarithmic axis. */
public final class SvgChart {
  public static final String FILE_NAME = "benchmarks.svg";

  private static final List<String> CASE_IDS =
      List.of(
          "local/hit/string",
          "local/hit/small",
          "local/hit/large",
          "local/put/string",
          "local/put/small",
          "shared/hit/string",
          "shared/hit/small",
          "shared/mix/small/32-threads",
          "shared/cold-get/small",
          "shared/put/small",
          "shared/put/small/32-threads");

  private static final int WIDTH = 860;
  private static final int LEFT_MARGIN = 270;
  private static final int DECADE_WIDTH = 70;
  private static final int DECADE_COUNT = 7;
  private static final int TOP_MARGIN = 52;
  private static final int LINE_HEIGHT = 16;

  private SvgChart() {}

  /** Takes the times from the tables of {@code page}, which can come from different runs. */
  public static String render(String page) {
    var bars = new StringBuilder();
    int y = TOP_MARGIN;
    for (String id : CASE_IDS) {
      BenchmarkCase benchmarkCase = CaseCatalog.getById(id);
      y += LINE_HEIGHT + 6;
      String title =
          benchmarkCase.group().section.id() + ": " + benchmarkCase.spec().title().replace("`", "");
      bars.append(renderText(12, y, "font-weight=\"bold\"", title));
      MarkdownTable table =
          MarkdownTable.parse(MarkdownPage.readBlock(page, benchmarkCase.group().section.id()));
      List<String> row =
          table.rows().stream()
              .filter(cells -> cells.getFirst().equals(benchmarkCase.spec().title()))
              .findFirst()
              .orElse(List.of());
      for (Provider provider : benchmarkCase.providers()) {
        int column = row.isEmpty() ? -1 : table.findColumn(provider.label);
        OptionalDouble nanos =
            column < 0 ? OptionalDouble.empty() : Formats.parseNanos(row.get(column));
        if (nanos.isPresent()) {
          y += LINE_HEIGHT;
          bars.append(renderBar(y, table.header().get(column), provider, nanos.getAsDouble()));
        }
      }
    }
    var svg = new StringBuilder();
    svg.append(
        format(
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
            font-family="sans-serif" font-size="12" fill="#222">
            <rect width="100%%" height="100%%" fill="#fff"/>
            """,
            WIDTH, y + LINE_HEIGHT));
    svg.append(
        renderText(
            12, 22, "font-size=\"15\"", "Time per call, on a logarithmic axis: shorter is faster"));
    for (int decade = 0; decade <= DECADE_COUNT; decade++) {
      int x = LEFT_MARGIN + decade * DECADE_WIDTH;
      svg.append(format("<path d=\"M%d %dV%d\" stroke=\"#e4e4e4\"/>\n", x, TOP_MARGIN, y + 6));
      svg.append(
          renderText(
              x,
              TOP_MARGIN - 5,
              "text-anchor=\"middle\"",
              Formats.formatNanos(Math.pow(10, decade))));
    }
    return svg.append(bars).append("</svg>\n").toString();
  }

  private static String renderBar(int y, String label, Provider provider, double nanos) {
    int length =
        Math.clamp(
            Math.round(Math.log10(nanos) * DECADE_WIDTH), 1, DECADE_COUNT * DECADE_WIDTH + 30);
    String colour = provider.isPicket() ? "#1f6fb2" : provider.isBaseline() ? "#d0d0d0" : "#8c96a0";
    return renderText(LEFT_MARGIN - 8, y, "text-anchor=\"end\"", label)
        + format(
            "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"12\" fill=\"%s\"/>\n",
            LEFT_MARGIN, y - 10, length, colour)
        + renderText(
            LEFT_MARGIN + length + 5, y, "text-anchor=\"start\"", Formats.formatNanos(nanos));
  }

  private static String renderText(int x, int y, String style, String content) {
    return format("<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, style, content);
  }

  @FormatMethod
  private static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
