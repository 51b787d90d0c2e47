package dev.picket.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.manual.Page.Sample;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles Java samples. A sample consists of a type, methods or statements. Methods are added to
 * the last type on their page, if there is one. Samples keep their line numbers, so that errors
 * refer to lines of the page.
 */
final class JavaSamples {
  private static final Pattern TYPE_PATTERN =
      Pattern.compile("(?m)^(\\w+ )*(class|interface|record|enum) \\w");
  private static final Pattern METHOD_PATTERN =
      Pattern.compile("(?m)^(?!new )\\w[^=(\\n]* \\w+\\([^;]*\\{$");
  private static final String CLASS_HEADER = "abstract class Sample extends SampleVariables {";

  private JavaSamples() {}

  static List<String> findCompileErrors(List<Page> pages, Path outputDirectory) throws IOException {
    var units = new ArrayList<JavaFileObject>();
    for (Page page : pages) {
      String imports = readImports("all") + readImports(page.toString().replace(".md", ""));
      String openType = "";
      for (Sample sample : page.getSamples("java")) {
        String text = sample.text();
        if (text.startsWith("module ")) {
          continue; // bin/check-install compiles and runs it.
        }
        String body;
        if (TYPE_PATTERN.matcher(text).find()) {
          body = appendAtOriginalLine("", sample);
          openType = body.substring(0, body.lastIndexOf('}'));
        } else if (METHOD_PATTERN.matcher(text).find()) {
          body = appendAtOriginalLine(openType, sample) + (openType.isEmpty() ? "" : "}");
        } else {
          body = "void run() throws Exception {" + appendAtOriginalLine("", sample) + "}";
        }
        String header = "package sample%d; %s %s".formatted(units.size(), imports, CLASS_HEADER);
        units.add(createCompilationUnit(page, units.size(), header + body + "}"));
      }
    }
    return compile(units, outputDirectory);
  }

  /**
   * Appends {@code sample} to {@code before}, padded to the line number that it has in its page.
   */
  private static String appendAtOriginalLine(String before, Sample sample) {
    long lineCount = before.chars().filter(c -> c == '\n').count();
    return before + "\n".repeat(sample.fenceLine() - (int) lineCount) + sample.text();
  }

  private static String readImports(String name) throws IOException {
    try (InputStream in = JavaSamples.class.getResourceAsStream(name + ".imports")) {
      return in == null ? "" : new String(in.readAllBytes(), UTF_8).replace('\n', ' ');
    }
  }

  private static JavaFileObject createCompilationUnit(Page page, int index, String source) {
    return SimpleJavaFileObject.forSource(URI.create(page + "#" + index), source);
  }

  private static List<String> compile(List<JavaFileObject> units, Path outputDirectory) {
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    var options = List.of("-proc:none", "-d", outputDirectory.toString());
    ToolProvider.getSystemJavaCompiler()
        .getTask(null, null, diagnostics, options, null, units)
        .call();
    return diagnostics.getDiagnostics().stream()
        .filter(d -> d.getKind() == Diagnostic.Kind.ERROR)
        .map(d ->
            "%s:%d: %s"
                .formatted(d.getSource().getName(), d.getLineNumber(), d.getMessage(Locale.ROOT)))
        .toList();
  }
}
