package dev.picket.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Parses a framework's properties or YAML file. No error quotes it, since it has passwords. */
final class FrameworkFile {
  private static final int MAX_BYTES = 4 << 20;
  private static final int MAX_DEPTH = 32;
  private static final int MAX_PROPERTY_COUNT = 100_000;

  private FrameworkFile() {}

  static boolean isSupported(Path file) {
    return file.toString().matches("(?is).*\\.(?:properties|ya?ml)");
  }

  /** Returns the properties of each of the file's documents, in order. */
  static List<Map<String, String>> parseDocuments(Path file) {
    String text = readText(file).replaceFirst("^\uFEFF", "");
    try {
      if (file.toString().matches("(?is).*\\.properties")) {
        return Stream.of(text.split("(?m)^[#!]---\\h*$"))
            .map(FrameworkFile::parseProperties)
            .toList();
      }
      List<Map<String, String>> documents = new ArrayList<>();
      // Nodes keep each scalar as it is written, and instantiate no class.
      for (Node root : new Yaml().composeAll(new StringReader(text))) {
        documents.add(new LinkedHashMap<>());
        flattenNode("", root, documents.getLast(), 0);
      }
      return documents;
    } catch (YAMLException | IllegalArgumentException e) {
      String line =
          e instanceof MarkedYAMLException marked && marked.getProblemMark() != null
              ? " at line " + (marked.getProblemMark().getLine() + 1)
              : "";
      throw new CommandException(
          ExitCode.FAILED, "The settings file %s has invalid syntax%s".formatted(file, line));
    }
  }

  private static String readText(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new CommandException(
            ExitCode.FAILED, "The settings file %s is larger than 4 MiB".formatted(file));
      }
      String text = new String(bytes, UTF_8);
      // Spring's properties files are in ISO 8859-1.
      return text.contains("\uFFFD") ? new String(bytes, ISO_8859_1) : text;
    } catch (IOException e) {
      throw new CommandException(
          ExitCode.FAILED, "The settings file %s cannot be read: %s".formatted(file, e));
    }
  }

  private static Map<String, String> parseProperties(String text) {
    var properties = new Properties();
    try {
      properties.load(new StringReader(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<String, String> document = new TreeMap<>();
    properties.forEach(
        (name, value) -> document.put(name.toString(), value.toString().stripTrailing()));
    return document;
  }

  /** Resolves merge keys: a mapping's own field wins, and then that of the earliest source. */
  private static Map<String, Node> collectFields(MappingNode mapping) {
    var fields = new LinkedHashMap<String, Node>();
    Set<Node> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Node> sources = new ArrayDeque<>(List.of(mapping));
    while (sources.poll() instanceof Node source) {
      if (!visited.add(source)) {
        continue;
      }
      if (source instanceof SequenceNode sequence) {
        sequence.getValue().reversed().forEach(sources::push);
      } else if (source instanceof MappingNode current) {
        // Reversed, since the last of two equal keys wins.
        for (NodeTuple field : current.getValue().reversed()) {
          if (field.getKeyNode().getTag().equals(Tag.MERGE)) {
            sources.push(field.getValueNode());
          } else if (field.getKeyNode() instanceof ScalarNode key) {
            fields.putIfAbsent(key.getValue(), field.getValueNode());
          }
        }
      }
    }
    return fields.reversed();
  }

  private static void flattenNode(String path, Node node, Map<String, String> document, int depth) {
    if (depth > MAX_DEPTH || document.size() > MAX_PROPERTY_COUNT) {
      throw new IllegalArgumentException("An alias is recursive, or expands too far");
    }
    if (node instanceof MappingNode mapping) {
      collectFields(mapping)
          .forEach((key, value) ->
              flattenNode(path.isEmpty() ? key : path + "." + key, value, document, depth + 1));
    } else if (node instanceof SequenceNode sequence) {
      for (int i = 0; i < sequence.getValue().size(); i++) {
        flattenNode(path + "[" + i + "]", sequence.getValue().get(i), document, depth + 1);
      }
    } else if (node instanceof ScalarNode scalar) {
      document.put(path, scalar.getTag().equals(Tag.NULL) ? "" : scalar.getValue());
    }
  }
}
