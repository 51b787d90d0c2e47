package dev.picket.example.payara;

import dev.picket.testkit.ExampleApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Payara Micro on loopback, with no discovery and no phone-home. */
enum PayaraMicro {
  WITH_HAZELCAST,
  WITHOUT_HAZELCAST;

  static final String[] FAST_STARTUP_OPTIONS = {"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"};
  static final Path TARGET = Path.of("target").toAbsolutePath();
  static final Path JAR = TARGET.resolve("payara-micro.jar");
  static final Path WAR = TARGET.resolve("prices.war");
  static final String HAZELCAST_ON_LOOPBACK =
      "-Dhazelcast.config=" + requireFile(Path.of("src/test/resources/hazelcast-loopback.xml"));

  List<String> createOptions(int port) {
    var options = new ArrayList<>(List.of("--port", "" + port, "--disablephonehome"));
    options.addAll(List.of("--prebootcommandfile", requireFile(Path.of("loopback.txt"))));
    if (this == WITHOUT_HAZELCAST) {
      options.add("--nohazelcast");
    }
    return options;
  }

  ExampleApp.Command createCommand(Path war, String... jvmOptions) {
    return (port, prices) -> {
      var arguments = new ArrayList<>(List.of(jvmOptions));
      arguments.add(HAZELCAST_ON_LOOPBACK);
      arguments.addAll(List.of("-Dprices.directory=" + prices, "-jar", JAR.toString()));
      arguments.addAll(createOptions(port));
      arguments.addAll(List.of("--deploy", war.toString(), "--contextroot", "/"));
      return arguments;
    };
  }

  /** Without these files Payara would fall back to defaults that use every interface. */
  private static String requireFile(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new IllegalStateException(file + " is missing: run the tests in examples/payara");
    }
    return file.toAbsolutePath().toString();
  }

  /** Copies the test classes of the subpackage {@code name} into {@code classes}. */
  static void copyPackage(String name, Path classes) throws IOException {
    String path = PayaraMicro.class.getPackageName().replace('.', '/') + "/" + name;
    copyDirectory(TARGET.resolve("test-classes").resolve(path), classes.resolve(path));
  }

  /** Copies a directory's content into another. */
  static void copyDirectory(Path source, Path destination) throws IOException {
    try (var files = Files.walk(source)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = destination.resolve(source.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }
}
