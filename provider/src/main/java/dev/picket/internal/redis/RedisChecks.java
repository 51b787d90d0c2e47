package dev.picket.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.picket.internal.config.Finding;
import dev.picket.internal.config.Finding.Severity;
import dev.picket.internal.config.RedisSettings;
import dev.picket.internal.config.RedisTopology;
import dev.picket.internal.config.ServerAddress;
import dev.picket.internal.util.Throwables;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import javax.cache.CacheException;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** Checks every primary and sentinel of a Redis deployment. It writes nothing. */
public final class RedisChecks {

  private static final int MIN_SENTINEL_COUNT = 3;
  private static final double MAX_MEMORY_FRACTION = 0.9;
  private static final String FULL_COVERAGE = "cluster-require-full-coverage";

  private final RedisSettings settings;
  private final PrimaryResolver resolver;
  private final LuaScript permissionScript;
  private final List<List<String>> keysByPartition;
  private final List<Finding> findings = new ArrayList<>();

  private RedisChecks(
      RedisSettings settings,
      RedisTransport transport,
      LuaScript permissionScript,
      List<List<String>> keysByPartition) {
    this.settings = settings;
    this.permissionScript = permissionScript;
    this.keysByPartition = keysByPartition;
    resolver = transport.resolver;
  }

  /** Runs {@code permissionScript} on each primary, with the keys of a partition that it serves. */
  public static List<Finding> checkDeployment(
      RedisSettings settings,
      RedisTransport transport,
      LuaScript permissionScript,
      List<List<String>> keysByPartition) {
    var checks = new RedisChecks(settings, transport, permissionScript, keysByPartition);
    checks.runOrRecordFailure(
        new Finding.Recorder(settings.toString(), checks.findings), checks::checkTopology);
    return checks.findings;
  }

  private void checkTopology(Finding.Recorder recorder) {
    ServerAddress first = settings.addresses().getFirst();
    Topology topology =
        settings.topology() == RedisTopology.SINGLE
            ? Topology.ofPrimary(new HostAndPort(first.host(), first.port()))
            : resolver.resolveTopology();
    if (settings.topology() == RedisTopology.SENTINEL) {
      checkSentinels(recorder);
    } else if (settings.topology() == RedisTopology.CLUSTER) {
      long slotCount =
          topology.ranges().stream().mapToLong(range -> range.last() - range.first() + 1).sum();
      recorder.add(
          slotCount < RedisTransport.SLOT_COUNT ? Severity.ERROR : Severity.OK,
          "slots",
          "%d primaries serve %d of %d slots"
              .formatted(topology.getPrimaries().size(), slotCount, RedisTransport.SLOT_COUNT),
          "Assign the other slots, for example with redis-cli --cluster fix");
    }
    topology.getPrimaries().stream()
        .sorted(Comparator.comparing(HostAndPort::toString))
        .forEach(primary ->
            runOrRecordFailure(
                new Finding.Recorder("Redis " + primary, findings),
                each -> checkPrimary(each, primary, topology)));
  }

  private void checkSentinels(Finding.Recorder recorder) {
    int sentinelCount = 0;
    for (ServerAddress address : settings.addresses()) {
      var sentinelRecorder = new Finding.Recorder("Sentinel " + address, findings);
      try (var sentinel =
          resolver.connectForLookup(new HostAndPort(address.host(), address.port()))) {
        sentinelRecorder.addOk(
            "connection", "its primary is " + resolver.queryTopology(sentinel).findPrimary(0));
        sentinelCount =
            Math.max(sentinelCount, resolver.querySentinelGroup(sentinel).peers().size() + 1);
      } catch (JedisException e) {
        sentinelRecorder.add(
            Severity.WARNING,
            "connection",
            Throwables.describeFailure(e),
            "Start this sentinel and permit its SENTINEL commands, or remove it from picket.redis.url");
      }
    }
    recorder.add(
        sentinelCount < MIN_SENTINEL_COUNT ? Severity.WARNING : Severity.OK,
        "sentinels",
        "%d known".formatted(sentinelCount),
        "Run at least %d sentinels, so that a majority survives the loss of one"
            .formatted(MIN_SENTINEL_COUNT));
  }

  private void runOrRecordFailure(Finding.Recorder recorder, Consumer<Finding.Recorder> checks) {
    try {
      checks.accept(recorder);
    } catch (JedisException e) {
      String advice =
          "Check that the server is running and reachable, and that picket.redis.url starts with rediss if it requires TLS";
      String detail = Throwables.describeFailure(e);
      try {
        RedisErrorClassifier.checkConfiguration(new RedisException(e), settings);
      } catch (CacheException misconfiguration) {
        detail = "the server rejects the connection or a command";
        advice = Throwables.getMessage(misconfiguration);
      }
      recorder.add(Severity.ERROR, "connection", detail, advice);
    }
  }

  private void checkPrimary(Finding.Recorder recorder, HostAndPort address, Topology topology) {
    try (AddressedConnection connection = resolver.connect(address.toString())) {
      Map<String, String> info = readInfo(connection);
      String mode = info.getOrDefault("redis_mode", info.getOrDefault("server_mode", ""));
      if (settings.topology() == RedisTopology.SINGLE && mode.equals("sentinel")) {
        recorder.add(
            Severity.ERROR,
            "connection",
            "it is a sentinel",
            "Start picket.redis.url with redis-sentinel://");
        return;
      }
      recorder.addOk(
          "connection", "connected as " + requireNonNullElse(settings.user(), "the default user"));
      recorder.checkTls(
          settings.tls(),
          new InetSocketAddress(address.getHost(), address.getPort()),
          "Enable TLS on the server, and start picket.redis.url with rediss");
      checkVersion(recorder, info);
      checkPermissions(recorder, connection, slot -> address.equals(topology.findPrimary(slot)));
      checkMemory(recorder, info);
      checkReplication(recorder, info);
      if (settings.topology() == RedisTopology.CLUSTER) {
        checkFullCoverage(recorder, connection);
      }
      // The documented ACL does not permit PING.
      recorder.checkRoundTrips(() -> connection.execute(Command.INFO, "cluster"));
    }
  }

  /** Unlike CONFIG, managed services permit INFO, which Picket requires anyway. */
  private static Map<String, String> readInfo(AddressedConnection connection) {
    Map<String, String> fields = new HashMap<>();
    new String((byte[]) connection.execute(Command.INFO), UTF_8)
        .lines()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> fields.put(parts[0], parts[1]));
    return fields;
  }

  private static void checkVersion(Finding.Recorder recorder, Map<String, String> info) {
    String version = info.getOrDefault("redis_version", "not reported");
    Severity severity = info.containsKey("redis_version") ? Severity.OK : Severity.UNKNOWN;
    String description =
        info.get("valkey_version") instanceof String valkey ? "Valkey " + valkey : version;
    try {
      UnsupportedServerException.checkServerInfo(
          info.entrySet().stream()
              .map(field -> "\n" + field.getKey() + ":" + field.getValue())
              .collect(joining()));
    } catch (UnsupportedServerException e) {
      severity = Severity.ERROR;
      description = Throwables.getMessage(e);
    }
    recorder.add(
        severity,
        "version",
        description,
        "Use Redis %d or later".formatted(UnsupportedServerException.MIN_MAJOR_VERSION));
  }

  private void checkPermissions(
      Finding.Recorder recorder, AddressedConnection connection, IntPredicate servesSlot) {
    for (List<String> keys : keysByPartition) {
      if (servesSlot.test(RedisTransport.getSlot(keys.getFirst()))) {
        List<Object> arguments = new ArrayList<>(List.of(permissionScript.source(), keys.size()));
        arguments.addAll(keys);
        arguments.add("1"); // The request number.
        try {
          connection.execute(Command.EVAL, arguments.toArray());
          recorder.addOk("permissions", "scripts and their commands are permitted");
        } catch (JedisDataException e) {
          recorder.add(
              Severity.ERROR, "permissions", Throwables.getMessage(e), advisePermissions(e));
        }
        return;
      }
    }
  }

  private String advisePermissions(JedisDataException error) {
    String message = Throwables.getMessage(error);
    if (message.startsWith("MOVED") && settings.topology() == RedisTopology.SINGLE) {
      return "It is a node of a cluster: start picket.redis.url with redis-cluster://";
    }
    return message.contains("NOPERM")
        ? "Grant the user ~picket:* +@read +@write -@dangerous +eval +evalsha +info +select +cluster|slots"
        : "Use an available primary that runs the scripts of Redis 7";
  }

  private static void checkMemory(Finding.Recorder recorder, Map<String, String> info) {
    String policy = info.get("maxmemory_policy");
    Severity severity = policy == null ? Severity.UNKNOWN : Severity.OK;
    recorder.add(
        policy != null && policy.startsWith("allkeys") ? Severity.WARNING : severity,
        "eviction policy",
        requireNonNullElse(policy, "not reported"),
        "Set maxmemory-policy to noeviction or volatile-lru: evicting a namespace's state empties its near caches, and with Redis alone all its caches");
    long maxBytes = getNumber(info, "maxmemory");
    long usedBytes = getNumber(info, "used_memory");
    recorder.add(
        maxBytes > 0 && usedBytes > MAX_MEMORY_FRACTION * maxBytes ? Severity.WARNING : Severity.OK,
        "memory",
        "%d MiB used, %s"
            .formatted(
                usedBytes >> 20,
                maxBytes == 0 ? "no maxmemory" : "maxmemory %d MiB".formatted(maxBytes >> 20)),
        "Raise maxmemory: at the limit Redis evicts keys or rejects writes");
  }

  private static long getNumber(Map<String, String> info, String field) {
    return info.get(field) instanceof String text && text.matches("\\d{1,18}")
        ? Long.parseLong(text)
        : 0;
  }

  private static void checkReplication(Finding.Recorder recorder, Map<String, String> info) {
    if (!"master".equals(info.get("role"))) {
      recorder.add(
          Severity.ERROR,
          "replication",
          "it is a replica",
          "Set picket.redis.url to the primary's address");
      return;
    }
    long replicaCount = getNumber(info, "connected_slaves");
    recorder.add(
        replicaCount == 0 ? Severity.WARNING : Severity.OK,
        "replication",
        "a primary with %d connected replicas".formatted(replicaCount),
        "Add a replica with automatic failover, unless a managed service has one that it does not report: writes fail while the primary is down");
  }

  private static void checkFullCoverage(Finding.Recorder recorder, AddressedConnection connection) {
    String value = null;
    try {
      List<String> reply =
          new ReplyReader(connection.execute(Command.CONFIG, "GET", FULL_COVERAGE))
              .readRemainingStrings();
      value = reply.isEmpty() ? null : reply.getLast();
    } catch (JedisDataException _) {
      // A managed service or the ACL denies CONFIG.
    }
    Severity severity = "no".equals(value) ? Severity.OK : Severity.ERROR;
    recorder.add(
        value == null ? Severity.UNKNOWN : severity,
        FULL_COVERAGE,
        requireNonNullElse(value, "CONFIG GET does not report it"),
        "Make sure that it is 'no' on every node, in redis.conf or the service's parameters: otherwise one shard's outage stops all shards");
  }
}
