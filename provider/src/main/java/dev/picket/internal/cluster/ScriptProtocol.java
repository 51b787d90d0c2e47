package dev.picket.internal.cluster;

import dev.picket.internal.cluster.ScriptResult.Status;
import dev.picket.internal.redis.EncodedArgument;
import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.redis.ScriptCodec;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Protocol.Command;

/** Adds the keys and arguments that {@code common.lua} reads, and parses the reply's header. */
enum ScriptProtocol implements ScriptCodec<ScriptCall, ScriptResult> {
  INSTANCE;

  @Override
  public Command encodeCall(ScriptCall call, EncodedArgument serverId) {
    RedisSession session = call.session;
    List<EncodedArgument> keys = new ArrayList<>(session.commonKeys.size() + call.keys.size());
    keys.addAll(session.commonKeys);
    keys.addAll(call.keys);
    call.requestNumber = session.requestCount.incrementAndGet();
    if (call.firstRequestNumber == 0) {
      call.firstRequestNumber = call.requestNumber;
    }
    Epoch epoch = call.epoch;
    List<EncodedArgument> arguments = new ArrayList<>(7 + call.arguments.size());
    arguments.add(EncodedArgument.of(call.requestNumber));
    arguments.add(serverId);
    arguments.add(EncodedArgument.of(epoch == null ? "" : epoch.getId()));
    arguments.add(EncodedArgument.of(session.instanceId));
    arguments.add(EncodedArgument.of(epoch == null ? 0 : epoch.sharerId));
    arguments.add(EncodedArgument.of(epoch == null ? 0 : epoch.lastRequestNumber));
    arguments.add(EncodedArgument.of(epoch == null ? 0 : epoch.lastPosition.get()));
    arguments.addAll(call.arguments);
    return new Command(call.script.lua, call.sendsSource, keys, arguments);
  }

  @Override
  public ScriptResult decodeReply(ScriptCall call, ReplyReader reply) {
    long replyNumber = Long.parseLong(reply.readString());
    if (replyNumber != call.requestNumber) {
      throw new IllegalStateException(
          "expected the reply to request %d, but received %d"
              .formatted(call.requestNumber, replyNumber));
    }
    long previousRequestNumber = reply.readLong();
    Status status = Status.valueOf(reply.readString());
    // All scripts except HEARTBEAT share one connection, so lastRequestNumber has one writer.
    if (status != Status.STALE && call.epoch != null && call.script != Script.HEARTBEAT) {
      call.mayHaveRun &= previousRequestNumber >= call.firstRequestNumber;
      boolean lost = previousRequestNumber < call.epoch.lastRequestNumber;
      // No state has recorded MAX_VALUE, so the next script or heartbeat ends the epoch.
      call.epoch.lastRequestNumber = lost ? Long.MAX_VALUE : call.requestNumber;
    }
    return new ScriptResult.Success(status, reply);
  }

  @Override
  public ScriptResult decodeError(RedisException error) {
    return new ScriptResult.Rejected(error);
  }
}
