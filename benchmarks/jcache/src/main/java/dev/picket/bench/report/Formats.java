package dev.picket.bench.report;

import dev.picket.bench.result.Measurement;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** Formats numbers, units and Markdown tables. */
public final class Formats {
  private static final List<String> TIME_UNITS = List.of("ns", "µs", "ms", "s");

  private Formats() {}

  /** Rounds {@code value} to three significant digits. */
  static String formatNumber(double value) {
    return new DecimalFormat("#,##0.#####", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(BigDecimal.valueOf(value).round(new MathContext(3)));
  }

  static String formatNanos(double nanos) {
    int unit = 0;
    double value = nanos;
    for (; value >= 999.5 && unit < TIME_UNITS.size() - 1; unit++) {
      value /= 1000;
    }
    return formatNumber(value) + " " + TIME_UNITS.get(unit);
  }

  /** Parses the result of {@link #formatTime}, or returns empty if {@code text} is not a time. */
  static OptionalDouble parseNanos(String text) {
    String[] tokens = text.split(" ", -1);
    int unit = tokens.length < 2 ? -1 : TIME_UNITS.indexOf(tokens[1]);
    return unit < 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(Double.parseDouble(tokens[0].replace(",", "")) * Math.pow(1000, unit));
  }

  static String formatBytes(double bytes) {
    return String.format(Locale.ROOT, "%,d B", Math.round(bytes));
  }

  public static String formatTime(Measurement time) {
    return formatNanos(time.value()) + formatError(time);
  }

  static String formatError(Measurement measurement) {
    return Double.isNaN(measurement.error())
        ? ""
        : " ±" + Math.round(100 * measurement.relativeError()) + "%";
  }

  /** Returns a Markdown table, or an empty string if {@code rows} is empty. */
  static String formatTable(List<String> header, List<List<String>> rows) {
    if (rows.isEmpty()) {
      return "";
    }
    var text =
        new StringBuilder(formatRow(header)).append("|---".repeat(header.size())).append("|\n");
    rows.forEach(cells -> text.append(formatRow(cells)));
    return text.toString();
  }

  private static String formatRow(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
