package dev.picket.internal.namespace;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Partition;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.redis.ReplyReader;
import java.util.Map;
import java.util.TreeMap;

/**
 * An instance's record in one partition. See {@code list_members.lua}.
 *
 * @param heartbeatNumber the number of its last heartbeat
 * @param pendingRevocationCount as of that heartbeat
 */
record Member(
    String name,
    long id,
    long heartbeatNumber,
    long entryCount,
    long pendingRevocationCount,
    InstanceReport.Lease lease) {
  /** Returns the members of {@code partition} in {@code epoch}, by name. */
  static Map<String, Member> readAll(Partition partition, Epoch epoch) {
    Map<String, Member> members = new TreeMap<>();
    var call = partition.session.createCall(Script.LIST_MEMBERS, epoch);
    for (ReplyReader reply = call.executeExpectingOk(); reply.hasNext(); ) {
      ReplyReader fields = reply.readArray();
      var member =
          new Member(
              fields.readString(),
              fields.readLong(),
              fields.readLong(),
              fields.readLong(),
              fields.readLong(),
              InstanceReport.Lease.valueOf(fields.readString()));
      members.put(member.name, member);
    }
    return members;
  }
}
