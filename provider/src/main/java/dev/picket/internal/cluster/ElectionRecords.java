package dev.picket.internal.cluster;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.cql.ControlPartition.ControlRecord;
import dev.picket.internal.cql.ControlPartition.Kind;
import dev.picket.internal.util.Lists;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Maps each partition's election to the records of the control partition.
 *
 * <p>{@code LEADER} and {@code INSTANCE} records have one ID for the whole namespace, which every
 * release obeys. With one partition, that is its epoch's. With several, it is {@code namespaceId},
 * and the epochs are in records of their own. A partition's term then has the term of {@code
 * LEADER} in its high bits, so its epoch ends if another release or partition count has led
 * meanwhile.
 */
final class ElectionRecords {
  private static final int PARTITION_TERM_BITS = 24;

  /** The random end of an epoch's ID, so that a record with all partitions stays small. */
  private static final int SHORT_ID_LENGTH = 12;

  /** The only epoch of a partition that may be active. */
  record Leader(String epochId, long term) {}

  /** An instance's epoch. {@code version} changes for as long as the instance uses it. */
  record Claim(String epochId, String version) {}

  private final String instanceName;
  private final int partitionCount;
  private final String namespaceId;

  /** This instance's last claim in each partition. */
  private final String[] claims;

  private final AtomicLong recordVersion = new AtomicLong();

  ElectionRecords(String instanceName, int partitionCount) {
    this.instanceName = instanceName;
    this.partitionCount = partitionCount;
    namespaceId = "%s-%d-partitions".formatted(Epoch.PROTOCOL_VERSION, partitionCount);
    claims = new String[partitionCount];
    Arrays.fill(claims, ":");
  }

  /** Returns the kinds of the records that have claims. */
  List<Kind> getClaimKinds() {
    return partitionCount == 1
        ? List.of(Kind.INSTANCE)
        : List.of(Kind.INSTANCE, Kind.INSTANCE_EPOCHS);
  }

  /** Returns the ID by which {@code epoch} appears in a leader or a claim. */
  String getElectionId(Epoch epoch) {
    String id = epoch.getId();
    return partitionCount == 1 ? id : id.substring(id.length() - SHORT_ID_LENGTH);
  }

  /** Returns the records that claim each partition's epoch. A null one keeps its last claim. */
  List<ControlRecord> createClaims(List<@Nullable Epoch> epochs) {
    if (epochs.stream().allMatch(Objects::isNull)) {
      return List.of();
    }
    long version = recordVersion.incrementAndGet();
    if (partitionCount == 1) {
      return List.of(
          new ControlRecord(
              Kind.INSTANCE, instanceName, requireNonNull(epochs.getFirst()).getId(), version));
    }
    for (int i = 0; i < partitionCount; i++) {
      if (epochs.get(i) instanceof Epoch epoch) {
        claims[i] = getElectionId(epoch) + ":" + Long.toString(version, Character.MAX_RADIX);
      }
    }
    return List.of(
        new ControlRecord(Kind.INSTANCE, instanceName, namespaceId, version),
        new ControlRecord(Kind.INSTANCE_EPOCHS, instanceName, String.join(" ", claims), version));
  }

  /** Returns the records whose deletion ends this instance's claims. */
  List<ControlRecord> createDeletions() {
    long version = recordVersion.incrementAndGet();
    return Lists.map(getClaimKinds(), kind -> new ControlRecord(kind, instanceName, "", version));
  }

  /** Returns each partition's claims by instance name. Another namespace ID claims all of them. */
  Partitioned<Map<String, Claim>> parseClaims(List<ControlRecord> records) {
    Partitioned<Map<String, Claim>> parsed =
        Partitioned.create(partitionCount, _ -> new HashMap<>());
    for (ControlRecord record : records) {
      if (record.kind() == Kind.INSTANCE && !record.value().equals(namespaceId)) {
        var claim = new Claim(record.value(), Long.toString(record.timestamp()));
        parsed.all().forEach(byName -> byName.put(record.name(), claim));
      } else if (record.kind() == Kind.INSTANCE_EPOCHS) {
        String[] parts = record.value().split("[ :]", -1);
        for (int i = 0; parts.length == 2 * partitionCount && i < partitionCount; i++) {
          parsed.get(i).put(record.name(), new Claim(parts[2 * i], parts[2 * i + 1]));
        }
      }
    }
    return parsed;
  }

  /** Returns null if nothing has ever led the partition's keys. */
  @Nullable Leader findLeader(List<ControlRecord> records, int partitionIndex) {
    if (!(findRecord(records, Kind.LEADER, "") instanceof ControlRecord namespace)) {
      return null;
    }
    if (!namespace.value().equals(namespaceId)) {
      return new Leader(namespace.value(), namespace.timestamp());
    }
    long baseTerm = namespace.timestamp() << PARTITION_TERM_BITS;
    if (findRecord(records, Kind.PARTITION_LEADER, getName(partitionIndex))
            instanceof ControlRecord own
        && own.timestamp() > baseTerm) {
      return new Leader(own.value(), own.timestamp());
    }
    return namespace.timestamp() == 1 ? null : new Leader(namespaceId, baseTerm);
  }

  /** Returns the record that takes the next step towards making {@code epoch} the leader. */
  ControlRecord createProposal(List<ControlRecord> records, int partitionIndex, Epoch epoch) {
    ControlRecord namespace = findRecord(records, Kind.LEADER, "");
    if (namespace == null || !namespace.value().equals(namespaceId)) {
      return new ControlRecord(
          Kind.LEADER,
          "",
          partitionCount == 1 ? epoch.getId() : namespaceId,
          namespace == null ? 1 : namespace.timestamp() + 1);
    }
    long term =
        findLeader(records, partitionIndex) instanceof Leader leader
            ? leader.term
            : namespace.timestamp() << PARTITION_TERM_BITS;
    return new ControlRecord(
        Kind.PARTITION_LEADER, getName(partitionIndex), getElectionId(epoch), term + 1);
  }

  private String getName(int partitionIndex) {
    return partitionIndex + "/" + partitionCount;
  }

  private static @Nullable ControlRecord findRecord(
      List<ControlRecord> records, Kind kind, String name) {
    return records.stream()
        .filter(record -> record.kind() == kind && record.name().equals(name))
        .findAny()
        .orElse(null);
  }
}
