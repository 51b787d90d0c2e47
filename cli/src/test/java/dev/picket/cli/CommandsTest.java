package dev.picket.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.EntryOptions;
import dev.picket.PicketCache;
import dev.picket.PicketCachingProvider;
import dev.picket.PicketManager;
import dev.picket.Status;
import dev.picket.testkit.FaultProxy;
import dev.picket.testkit.RedisServer;
import dev.picket.testkit.Servers;
import java.io.IOException;
import java.io.PipedReader;
import java.io.PipedWriter;
import java.io.Reader;
import java.io.StringReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The commands, on the namespace of an application that runs in this JVM. */
@Execution(ExecutionMode.CONCURRENT)
class CommandsTest {
  record OrderId(long id) {}

  @TempDir Path directory;
  private final String namespace = "cli-" + UUID.randomUUID();
  private final List<CacheManager> managers = new ArrayList<>();
  private Properties settings = Servers.sharedRedisAlone().settings(namespace);

  @AfterEach
  void closeManagers() {
    managers.forEach(CacheManager::close);
  }

  @SuppressWarnings("unchecked")
  private PicketCache<Object, Object> openCache(ClassLoader loader, Properties properties) {
    managers.add(new PicketCachingProvider().getCacheManager(null, loader, properties));
    return managers
        .getLast()
        .createCache("c", new MutableConfiguration<>())
        .unwrap(PicketCache.class);
  }

  private static String getInstanceId(Cache<?, ?> cache) {
    return ((Status.Shared) cache.getCacheManager().unwrap(PicketManager.class).status())
        .instance();
  }

  private CommandResult runCommand(String input, String... arguments) throws IOException {
    return runCommand(new StringReader(input), arguments);
  }

  private CommandResult runCommand(Reader input, String... arguments) throws IOException {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(List.of("--config", CommandResult.writeSettings(directory, settings).toString()));
    return CommandResult.runCommand(input, all);
  }

  @Test
  void evictRemovesOnlyAnUnambiguousConfirmedKey() throws IOException {
    var cache = openCache(null, settings);
    cache.putAll(
        Map.of(42L, "long", "42", "string", 7, "int", new OrderId(5), "record", "@a", "at"));

    assertThat(runCommand("", "evict", "c", "42", "--yes").assertExitCode(2).err())
        .contains("String '42', Long '42'");
    assertThat(runCommand("", "evict", "c", "7").assertExitCode(4).err()).contains("--yes");
    runCommand(new PipedReader(new PipedWriter()), "evict", "c", "7").assertExitCode(4);
    runCommand("n\n", "evict", "c", "7").assertExitCode(4);
    runCommand("", "evict", "c", "007", "-y").assertExitCode(3);
    runCommand("", "evict", "c", "7", "-y", "--type", "long").assertExitCode(3);
    runCommand("", "evict", "c", "x", "-y", "--type", "long").assertExitCode(2);
    assertThat(cache).hasSize(5);

    runCommand("", "evict", "c", "42", "-y", "--type", "long").assertExitCode(0);
    assertThat(runCommand("y\n", "evict", "c", "7").assertExitCode(0).out())
        .contains("Integer '7'");
    runCommand("", "evict", "c", "OrderId[id=5]", "-y").assertExitCode(0);
    runCommand("", "evict", "c", "@a", "-y").assertExitCode(0);
    assertThat(cache.getAll(Set.of(42L, "42", 7, new OrderId(5), "@a"))).containsOnlyKeys("42");
  }

  @Test
  void entryOfMissingClassIsInspectedAndEvicted() throws Exception {
    Path classes = Files.createDirectory(directory.resolve("classes"));
    Path source =
        Files.writeString(classes.resolve("Sku.java"), "public record Sku(String code) {}");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    Path bootJar = directory.resolve("app.jar");
    try (var zip = new ZipOutputStream(Files.newOutputStream(bootJar))) {
      zip.putNextEntry(new ZipEntry("BOOT-INF/classes/Sku.class"));
      Files.copy(classes.resolve("Sku.class"), zip);
    }
    settings = Servers.shared().settings(namespace);
    try (var loader =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
      Object sku = loader.loadClass("Sku").getConstructor(String.class).newInstance("tea-17");
      var cache = openCache(loader, settings);
      cache.put("k", sku, EntryOptions.defaults().withTags("tenant:7"));
      cache.put(sku, "v");
      settings.setProperty("picket.caches.other.value-codec", "com.acme.MissingCodec");

      assertThat(runCommand("", "inspect", "c", "k", "--value", "--json").assertExitCode(0).out())
          .contains("\"state\":\"FRESH\"", "\"tags\":[\"tenant:7\"]", "does not find Sku", "tea-17")
          .contains(
              "\"writer\":{\"id\":\"" + getInstanceId(cache),
              "\"sharers\":[{\"id\":\"" + getInstanceId(cache));
      assertThat(runCommand("", "inspect", "c", "Sku[code=tea-17]").assertExitCode(3).err())
          .contains("--class-path");
      runCommand("", "evict", "c", "k", "-y").assertExitCode(0);
      runCommand("", "evict", "c", "tea-17", "-y", "-t", "Sku", "--class-path", bootJar.toString())
          .assertExitCode(0);
      assertThat(cache.getAll(Set.of("k", sku))).isEmpty();
    }
  }

  @Test
  void commandsCoverAllPartitions() throws IOException {
    settings.setProperty("picket.redis.partitions", "4");
    var cache = openCache(null, settings);
    for (long key = 0; key < 20; key++) {
      cache.put(key, key);
    }

    assertThat(runCommand("", "instances", "--seconds", "1", "--json").out())
        .contains("\"lease\":\"HELD\"", "\"entries\":20}");
    runCommand("", "evict", "c", "19", "-y").assertExitCode(0);
    assertThat(cache).hasSize(19);
    runCommand("", "clear", "c", "-y").assertExitCode(0);
    assertThat(cache).isEmpty();
  }

  @Test
  void controlCharactersAreEscaped() throws IOException {
    String text = "a\u001b[2J\n\u009b\u202e\u007f";
    openCache(null, settings).put(text, text);
    managers.getFirst().createCache(text, new MutableConfiguration<>()).put(1, 1);

    for (CommandResult result :
        List.of(
            runCommand("", "caches"),
            runCommand("", "inspect", "c", text, "--value"),
            runCommand("", "inspect", "c", text, "--value", "--json"),
            runCommand("", "clear", text))) {
      assertThat(result.out() + result.err())
          .containsIgnoringCase("a\\u001b[2J")
          .matches("[ -~\n]*");
    }
  }

  @Test
  void tagsCachesAndNamespacesAreDeleted() throws IOException {
    var cache = openCache(null, settings);
    cache.put("tagged", 1, EntryOptions.defaults().withTags("t"));
    cache.put("untagged", 2);

    runCommand("", "invalidate-tag", "misspelled", "-y").assertExitCode(3);
    runCommand("yes\n", "invalidate-tag", "t").assertExitCode(0);
    assertThat(cache.getAll(Set.of("tagged", "untagged"))).containsOnlyKeys("untagged");
    runCommand("", "clear", "misspelled", "-y").assertExitCode(3);
    runCommand("", "clear", "c", "-y").assertExitCode(0);
    assertThat(cache.get("untagged")).isNull();

    cache.put("k", 3);
    assertThat(runCommand("", "drop", "-y", "--json").assertExitCode(1).out())
        .contains("{\"error\":", getInstanceId(cache));
    closeManagers();
    runCommand("y\n", "drop").assertExitCode(4);
    assertThat(runCommand("", "caches", "--json").assertExitCode(0).out())
        .isEqualToIgnoringNewLines("[\"c\"]");
    runCommand(namespace + "\n", "drop").assertExitCode(0);
    runCommand("", "caches").assertExitCode(3);
  }

  @Test
  void instancesIdentifiesSlowAndStalledPeers() throws IOException {
    try (var redis = RedisServer.start();
        var slowProxy = FaultProxy.to(redis.getAddress());
        var stalledProxy = FaultProxy.to(redis.getAddress())) {
      settings = Servers.redisAlone(redis.getUrl()).settings(namespace);
      var healthy = openCache(null, settings);
      var slow =
          openCache(
              null,
              Servers.redisAlone("redis://" + slowProxy.getHostAndPort()).settings(namespace));
      var stalled =
          openCache(
              null,
              Servers.redisAlone("redis://" + stalledProxy.getHostAndPort()).settings(namespace));
      healthy.put("k", "v");
      slowProxy.delay(Duration.ofMillis(100));
      stalledProxy.blackhole();

      assertThat(runCommand("", "instances").assertExitCode(3).out())
          .containsPattern(getInstanceId(healthy) + " .* OK +HELD .* 1\n")
          .containsPattern(getInstanceId(slow) + " .* SLOW ")
          .containsPattern(getInstanceId(stalled) + " .* STALLED +LOST ");
      slowProxy.heal();
      stalledProxy.cut();
      closeManagers();
    }
  }
}
