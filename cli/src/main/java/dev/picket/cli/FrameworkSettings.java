package dev.picket.cli;

import dev.picket.internal.util.Lists;
import dev.picket.spi.PicketProperties;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves the profiles, lists and placeholders of Spring, Quarkus and MicroProfile Config. */
final class FrameworkSettings {
  private static final Pattern PROFILED_NAME = Pattern.compile("%([^.]+)\\.(.*)");
  private static final Pattern LIST_ELEMENT = Pattern.compile("(.*)\\[\\d+]");
  private static final Pattern BRACKETS = Pattern.compile("\\.?\\[(.*)]");
  private static final List<String> PROFILE_SETTINGS =
      List.of("spring.profiles.active", "quarkus.profile", "mp.config.profile");
  private static final String DOCUMENT_PROFILE = "spring.config.activate.on-profile";
  private static final int MAX_DEPTH = 16;
  private static final int MAX_VALUE_LENGTH = 1 << 16;

  private final Map<String, String> environment;
  private final Map<String, String> values = new HashMap<>();

  private FrameworkSettings(Map<String, String> environment) {
    this.environment = environment;
  }

  /** Returns the {@code picket.*} properties of {@code file}, and of its profiles' files. */
  static Properties read(
      Path file, List<String> selectedProfiles, Map<String, String> environment) {
    var settings = new FrameworkSettings(environment);
    List<Map<String, String>> documents =
        Lists.map(FrameworkFile.parseDocuments(file), FrameworkSettings::normalizeNames);
    documents.forEach(document -> settings.addDocument(document, List.of()));
    List<String> profiles = selectedProfiles.isEmpty() ? settings.findProfiles() : selectedProfiles;
    // With no profile, a packaged Quarkus application has "prod", and a Spring one has "default".
    List<String> prefixProfiles = profiles.isEmpty() ? List.of("prod") : profiles;
    List<String> fileProfiles = profiles.isEmpty() ? List.of("default") : profiles;
    documents.forEach(document -> settings.addDocument(document, fileProfiles));
    prefixProfiles.forEach(
        profile -> documents.forEach(document -> settings.addPrefixedValues(document, profile)));
    for (String profile : fileProfiles) {
      String name = file.getFileName().toString();
      int dotIndex = name.lastIndexOf('.');
      Path sibling =
          file.resolveSibling(
              name.substring(0, dotIndex) + "-" + profile + name.substring(dotIndex));
      if (Files.isRegularFile(sibling)) {
        FrameworkFile.parseDocuments(sibling)
            .forEach(document -> settings.addDocument(normalizeNames(document), fileProfiles));
      }
    }
    // An empty value is unset.
    return PicketProperties.read(
        settings.values.keySet(),
        name ->
            settings.findValue(name, 0) instanceof String value && !value.isEmpty() ? value : null);
  }

  /** Joins a list's elements with commas, and removes the brackets around a cache's name. */
  private static Map<String, String> normalizeNames(Map<String, String> document) {
    Map<String, String> normalized = new HashMap<>();
    document.forEach((name, value) -> {
      Matcher element = LIST_ELEMENT.matcher(name);
      String path =
          BRACKETS.matcher(element.matches() ? element.group(1) : name).replaceFirst(".$1");
      normalized.merge(path, value, (first, next) -> first + "," + next);
    });
    return normalized;
  }

  private List<String> findProfiles() {
    for (String setting : PROFILE_SETTINGS) {
      if (findValue(setting, 0) instanceof String names && !names.isBlank()) {
        return splitList(names);
      }
    }
    return List.of();
  }

  private static List<String> splitList(String text) {
    return List.of(text.strip().split("\\s*[,|]\\s*"));
  }

  private void addDocument(Map<String, String> document, List<String> profiles) {
    String condition = document.get(DOCUMENT_PROFILE);
    if (condition == null || (!profiles.isEmpty() && matchesProfiles(condition, profiles))) {
      document.forEach((name, value) -> {
        if (!name.startsWith("%")) {
          values.put(name, value);
        }
      });
    }
  }

  /** Evaluates alternatives of conjunctions, such as {@code prod & !eu | staging}. */
  private static boolean matchesProfiles(String condition, List<String> profiles) {
    if (condition.contains("(")) {
      throw new CommandException(
          ExitCode.FAILED,
          "%s has parentheses, which this tool does not evaluate. Set the PICKET_ variables instead of --config"
              .formatted(DOCUMENT_PROFILE));
    }
    return splitList(condition).stream()
        .anyMatch(terms ->
            Stream.of(terms.split("\\s*&\\s*"))
                .allMatch(term ->
                    term.startsWith("!")
                        ? !profiles.contains(term.substring(1))
                        : profiles.contains(term)));
  }

  private void addPrefixedValues(Map<String, String> document, String profile) {
    document.forEach((name, value) -> {
      Matcher profiled = PROFILED_NAME.matcher(name);
      if (profiled.matches() && splitList(profiled.group(1)).contains(profile)) {
        values.put(profiled.group(2), value);
      }
    });
  }

  /** As in the frameworks, system properties and environment variables override the files. */
  private @Nullable String findValue(String name, int depth) {
    String variable = name.replaceAll("\\W", "_").toUpperCase(Locale.ROOT);
    String override =
        name.isEmpty()
            ? null
            : System.getProperty(name, environment.getOrDefault(name, environment.get(variable)));
    if (override != null) {
      return override;
    }
    return values.get(name) instanceof String text ? resolvePlaceholders(name, text, depth) : null;
  }

  /** Replaces each {@code ${name}} and {@code ${name:default}} in the value of {@code setting}. */
  private String resolvePlaceholders(String setting, String text, int depth) {
    var resolved = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      int end = text.startsWith("${", i) ? findClosingBrace(text, i) : -1;
      if (depth > MAX_DEPTH || resolved.length() > MAX_VALUE_LENGTH) {
        throw new CommandException(
            ExitCode.FAILED,
            "The value of %s has circular placeholders, or exceeds 65,536 characters"
                .formatted(setting));
      } else if (text.startsWith("\\${", i)) {
        resolved.append(text.charAt(++i));
      } else if (end < 0) {
        resolved.append(text.charAt(i));
      } else {
        String[] parts = text.substring(i + 2, end).split(":", 2);
        String value = findValue(parts[0], depth + 1);
        if (value == null && parts.length == 1) {
          // In a password or a URL, the text between the braces can be a part of the secret.
          String placeholder =
              (setting.contains("password") || text.contains("@")) && !parts[0].matches("[A-Z_]+")
                  ? "A placeholder"
                  : "${" + parts[0] + "}";
          throw new CommandException(
              ExitCode.FAILED,
              "%s in %s has no value: export it as an environment variable"
                  .formatted(placeholder, setting));
        }
        resolved.append(value != null ? value : resolvePlaceholders(setting, parts[1], depth + 1));
        i = end;
      }
    }
    return resolved.toString();
  }

  private static int findClosingBrace(String text, int start) {
    int openCount = 0;
    for (int i = start; i < text.length(); i++) {
      if (text.charAt(i) == '{') {
        openCount++;
      } else if (text.charAt(i) == '}' && --openCount == 0) {
        return i;
      }
    }
    return -1;
  }
}
