package dev.picket.internal.namespace;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.cluster.RedisKeys;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.config.Finding;
import dev.picket.internal.config.Finding.Severity;
import dev.picket.internal.config.ScyllaSettings;
import dev.picket.internal.config.SharedModeSettings;
import dev.picket.internal.cql.ScyllaChecks;
import dev.picket.internal.redis.RedisChecks;
import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.RedisTransport;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.TaskExecutor;
import dev.picket.internal.util.Throwables;
import java.util.ArrayList;
import java.util.List;

/** Checks a namespace's servers without joining it, so that it also works when joining fails. */
public final class ServerChecks {
  /** The keys of this many partitions have a slot on every shard of a balanced cluster. */
  private static final int SAMPLED_PARTITION_COUNT = 256;

  private ServerChecks() {}

  public static List<Finding> checkServers(SharedModeSettings settings, ClassLoader loader) {
    List<RedisKeys> keys = RedisKeys.create(settings.namespace(), SAMPLED_PARTITION_COUNT).all();
    List<Finding> findings = new ArrayList<>();
    try (var transport = new RedisTransport(settings.redis(), new TaskExecutor(loader))) {
      findings.addAll(
          RedisChecks.checkDeployment(
              settings.redis(),
              transport,
              Script.CHECK_PERMISSIONS.lua,
              Lists.map(keys, each -> each.commonKeys)));
      if (findings.stream().noneMatch(finding -> finding.severity() == Severity.ERROR)) {
        checkMode(
            settings,
            transport,
            keys.getFirst(),
            new Finding.Recorder("Namespace " + settings.namespace(), findings));
      }
    }
    if (settings.scylla() instanceof ScyllaSettings scylla) {
      findings.addAll(ScyllaChecks.checkCluster(scylla));
    }
    return findings;
  }

  private static void checkMode(
      SharedModeSettings settings,
      RedisTransport transport,
      RedisKeys keys,
      Finding.Recorder recorder) {
    try {
      String address = requireNonNull(transport.findPrimaries().apply(keys.slot));
      String mode = transport.createConnection(address).readString(keys.mode);
      if (mode == null) {
        recorder.addOk("mode", "not recorded, as in a new namespace");
        return;
      }
      boolean usesScylla = mode.startsWith("scylla");
      // Scylla can be added to a namespace on Redis alone, but not removed.
      Severity mismatch = usesScylla ? Severity.ERROR : Severity.WARNING;
      recorder.add(
          usesScylla == (settings.scylla() != null) ? Severity.OK : mismatch,
          "mode",
          usesScylla ? "rows in Scylla" : "rows in Redis",
          "Set picket.scylla.contact-points on all instances of the namespace, or on none");
    } catch (RedisException e) {
      recorder.add(Severity.UNKNOWN, "mode", Throwables.describeFailure(e), "Run the check again");
    }
  }
}
