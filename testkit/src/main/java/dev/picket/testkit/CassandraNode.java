package dev.picket.testkit;

import static java.util.stream.Collectors.joining;

import dev.picket.testkit.support.Ports;
import dev.picket.testkit.support.UncheckedIo;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The index and ports of one node in a ring. Nodes differ by address and share their port numbers.
 */
record CassandraNode(int index, int ringSize, int clientPort, int storagePort) {
  private static final List<String> SERVER_CLASSES =
      List.of(
          "org/apache/cassandra/security/ThreadAwareSecurityManager.class",
          "dev/picket/testkit/cassandra/EmptyPages.class",
          "dev/picket/testkit/cassandra/GuardedClient.class",
          "dev/picket/testkit/cassandra/GuardedQueryHandler.class",
          "dev/picket/testkit/cassandra/TombstoneGcOption.class");

  static List<CassandraNode> createRing(int size) {
    int clientPort = Ports.reserve();
    int storagePort = Ports.reserve();
    return IntStream.range(0, size)
        .mapToObj(index -> new CassandraNode(index, size, clientPort, storagePort))
        .toList();
  }

  InetSocketAddress getAddress() {
    return new InetSocketAddress(InetAddress.ofLiteral(getHost(index)), clientPort);
  }

  /**
   * Writes the node's configuration to {@code directory}, and returns the command that starts the
   * node.
   */
  List<String> install(Path directory, String extraYaml, List<String> extraOptions) {
    Path yaml =
        UncheckedIo.writeFile(
            directory.resolve("cassandra.yaml"),
            UncheckedIo.readResourceText("cassandra.yaml") + buildRingYaml() + extraYaml);
    Path options =
        UncheckedIo.writeFile(
            directory.resolve("java.args"),
            UncheckedIo.readResourceText("cassandra.args") + String.join("\n", extraOptions));
    Path classes = directory.resolve("classes");
    SERVER_CLASSES.forEach(
        file -> UncheckedIo.writeFile(classes.resolve(file), UncheckedIo.readResource("/" + file)));
    UncheckedIo.writeFile(
        classes.resolve("logback.xml"), UncheckedIo.readResource("cassandra-logback.xml"));
    String jars = UncheckedIo.readResourceText("cassandra.classpath").strip();
    String agent =
        Arrays.stream(jars.split(File.pathSeparator, -1))
            .filter(jar -> new File(jar).getName().startsWith("jamm-"))
            .findFirst()
            .orElseThrow();
    return List.of(
        UncheckedIo.getJdkToolPath("java"),
        "@" + options,
        "-javaagent:" + agent,
        "-Dcassandra.config=" + yaml.toUri(),
        "-Dcassandra.storagedir=" + directory,
        "-Djava.io.tmpdir=" + directory,
        "-Djna.tmpdir=" + directory,
        "-cp",
        classes + File.pathSeparator + jars,
        "org.apache.cassandra.service.CassandraDaemon");
  }

  private String buildRingYaml() {
    String seeds =
        IntStream.range(0, ringSize).mapToObj(CassandraNode::getHost).collect(joining(","));
    long token = Long.MIN_VALUE + 1 + index * Long.divideUnsigned(-1, ringSize);
    return """
    listen_address: %1$s
    rpc_address: %1$s
    native_transport_port: %2$d
    storage_port: %3$d
    initial_token: "%4$d"
    seed_provider:
      - class_name: org.apache.cassandra.locator.SimpleSeedProvider
        parameters:
          - seeds: "%5$s"
    """
        .formatted(getHost(index), clientPort, storagePort, token, seeds);
  }

  private static String getHost(int index) {
    return "127.0.0." + (index + 1);
  }
}
