package dev.picket.example.spring;

import dev.picket.testkit.ExampleApp;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The packaged application. */
final class BootJar {
  private BootJar() {}

  static ExampleApp.Command createCommand(String... jvmOptions) {
    String jar = Path.of("target", "prices.jar").toAbsolutePath().toString();
    return (port, prices) ->
        Stream.concat(
                Stream.of(jvmOptions),
                Stream.of("-jar", jar, "--server.port=" + port, "--prices.directory=" + prices))
            .toList();
  }
}
