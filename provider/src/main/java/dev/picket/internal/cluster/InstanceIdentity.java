package dev.picket.internal.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Identifies one cache manager in its namespace.
 *
 * @param name the ID, the process ID and the host, by which operators find the process
 */
public record InstanceIdentity(String id, String name) {
  public static InstanceIdentity create() {
    String id = UUID.randomUUID().toString();
    String host = System.getenv("HOSTNAME") instanceof String name ? name : readHostName();
    return new InstanceIdentity(id, "%s %d@%s".formatted(id, ProcessHandle.current().pid(), host));
  }

  /** Most shells do not export HOSTNAME, and {@code InetAddress.getLocalHost} can block on DNS. */
  private static String readHostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException _) {
      return System.getenv().getOrDefault("COMPUTERNAME", "");
    }
  }
}
