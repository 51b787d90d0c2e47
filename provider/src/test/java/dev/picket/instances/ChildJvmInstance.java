package dev.picket.instances;

import dev.picket.PicketCache;
import dev.picket.testkit.ChildJvm;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;

/**
 * An instance in a child JVM. It prints one reply line for each input line of the form {@code
 * command cache arguments}.
 */
final class ChildJvmInstance {
  private ChildJvmInstance() {}

  static ChildJvm start(Properties settings, String... jvmOptions) {
    return ChildJvm.of(ChildJvmInstance.class)
        .properties(settings)
        .jvmOptions("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError")
        .jvmOptions(jvmOptions)
        .start();
  }

  public static void main(String[] args) {
    try (var instance = InProcessInstance.open(new Properties())) {
      for (String line; (line = IO.readln()) != null; ) {
        List<String> tokens = List.of(line.split(" ", -1));
        IO.println(
            executeCommand(
                tokens.get(0),
                instance.getOrCreateCache(tokens.get(1)),
                tokens.subList(2, tokens.size())));
      }
    }
  }

  private static Object executeCommand(
      String command, PicketCache<Object, Object> cache, List<String> arguments) {
    return switch (command) {
      case "get" -> cache.get(arguments.get(0));
      case "put" -> {
        cache.put(arguments.get(0), arguments.get(1));
        yield "done";
      }
      case "increment" ->
          ConcurrentWorkload.incrementCounter(cache, Integer.parseInt(arguments.get(0)));
      case "fill" -> ConcurrentWorkload.writeEntries(cache, Integer.parseInt(arguments.get(0)));
      case "verify" ->
          ConcurrentWorkload.countIntactEntries(cache, Integer.parseInt(arguments.get(0)));
      case "hashes" -> EqualKeys.getEnumHashCodes();
      case "replace-keys" ->
          EqualKeys.createEqualKeys().stream().map(key -> cache.getAndPut(key, "theirs")).toList();
      case "load-and-block" ->
          cache.get(
              arguments.get(0),
              _ -> {
                IO.println("loading");
                return new CompletableFuture<>().join();
              });
      default -> throw new IllegalArgumentException("Unknown command: " + command);
    };
  }
}
