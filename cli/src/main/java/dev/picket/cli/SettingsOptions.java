package dev.picket.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that say where the application's settings and classes are. */
final class SettingsOptions {
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      scope = CommandLine.ScopeType.INHERIT,
      description =
          "The application's settings: HOCON, .properties or .yaml. Variables such as PICKET_REDIS_URL override it.")
  @Nullable Path file;

  @Option(
      names = {"-p", "--profile"},
      paramLabel = "NAME",
      split = ",",
      scope = CommandLine.ScopeType.INHERIT,
      description = "The active Spring, Quarkus or MicroProfile profiles.")
  List<String> profiles = new ArrayList<>();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      scope = CommandLine.ScopeType.INHERIT,
      description = "Overrides picket.namespace.")
  @Nullable String namespace;

  @Option(
      names = "--class-path",
      paramLabel = "PATH",
      scope = CommandLine.ScopeType.INHERIT,
      description =
          "The application's jars, directories, Spring Boot jar or war, for its key and value classes.")
  String classPath = "";
}
