package dev.picket.internal.cluster;

import dev.picket.internal.cluster.ScriptResult.Status;
import dev.picket.internal.cluster.ScriptResult.Success;
import dev.picket.internal.redis.RedisConnection;
import dev.picket.internal.redis.ScriptMultiplexer;
import dev.picket.internal.util.Lists;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The connection to one Redis primary on which all of an instance's threads run their scripts. */
final class ScriptChannel {
  private final RedisConnection connection;
  private final ScriptMultiplexer<ScriptCall, ScriptResult> multiplexer;

  /** Set by a {@code STALE} reply, since the connection may lead to a former primary. */
  private volatile boolean reconnects;

  ScriptChannel(RedisConnection connection, Executor executor) {
    this.connection = connection;
    multiplexer = new ScriptMultiplexer<>(this::sendBatch, executor);
  }

  /** Makes one attempt. Returns null if {@code call} was not sent, since Redis is marked down. */
  @Nullable ScriptResult submit(ScriptCall call) {
    ScriptResult result = multiplexer.submit(call);
    return requestSourceIfUnknown(call, result) ? multiplexer.submit(call) : result;
  }

  /**
   * Makes one attempt of each call on the caller's own connection, even if Redis is marked down.
   */
  static List<ScriptResult> executeOn(RedisConnection ownConnection, List<ScriptCall> calls) {
    var results = ownConnection.sendScripts(calls, ScriptProtocol.INSTANCE).get();
    for (int i = 0; i < calls.size(); i++) {
      if (requestSourceIfUnknown(calls.get(i), results.get(i))) {
        results.set(i, executeOn(ownConnection, List.of(calls.get(i))).getFirst());
      }
    }
    return results;
  }

  private static boolean requestSourceIfUnknown(ScriptCall call, @Nullable ScriptResult result) {
    boolean unknown =
        !call.sendsSource
            && result instanceof ScriptResult.Rejected(var cause)
            && cause.isUnknownScript();
    call.sendsSource |= unknown;
    return unknown;
  }

  private Supplier<Map<ScriptCall, ScriptResult>> sendBatch(List<ScriptCall> calls) {
    if (reconnects) {
      multiplexer.awaitPreviousBatch();
      reconnects = false;
      connection.abort();
    }
    List<ScriptCall> available = Lists.filter(calls, call -> call.session.isRedisUp());
    if (available.isEmpty()) {
      return Map::of;
    }
    var receiver =
        CallMerger.sendCalls(
            available, all -> connection.sendScripts(all, ScriptProtocol.INSTANCE));
    return () -> {
      Map<ScriptCall, ScriptResult> results = receiver.get();
      for (ScriptResult result : results.values()) {
        if (result instanceof Success success && success.status() == Status.STALE) {
          reconnects = true;
        }
      }
      return results;
    };
  }
}
