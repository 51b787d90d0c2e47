package dev.picket.production;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** The commands that docs/production.md tells an operator to run, parsed from that file. */
final class DocumentedCommands {
  private DocumentedCommands() {}

  /** Returns the CQL statements, for a datacenter of one node. */
  static List<String> readCqlStatements(String datacenter) {
    String block = readCodeBlock("cql").replace("'dc1': 3", "'%s': 1".formatted(datacenter));
    return Arrays.stream(block.replace("PASSWORD_HERE", DeploymentFixture.SECRET).split(";", -1))
        .map(String::strip)
        .filter(statement -> !statement.isEmpty())
        .toList();
  }

  /** Returns the rules of the Redis user, after its name and password. */
  static String[] readAclRules() {
    return readCodeBlock("redis").split(">PASSWORD_HERE", 2)[1].strip().split("\\s+", -1);
  }

  private static String readCodeBlock(String language) {
    try {
      return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
          .matcher(Files.readString(Path.of("../docs/production.md")))
          .results()
          .findFirst()
          .orElseThrow()
          .group(1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
