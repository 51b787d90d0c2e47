package dev.picket.internal.cluster;

import dev.picket.internal.cluster.ScriptResult.Status;
import dev.picket.internal.cluster.ScriptResult.Success;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.util.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Merges the {@link MergeableCall}s of one pipeline, and splits their replies. */
final class CallMerger {
  private CallMerger() {}

  /**
   * Passes the merged and the other calls to {@code sender}. The result reads each call's result.
   */
  static Supplier<Map<ScriptCall, ScriptResult>> sendCalls(
      List<ScriptCall> calls, Function<List<ScriptCall>, Supplier<List<ScriptResult>>> sender) {
    List<List<ScriptCall>> groups = calls.size() == 1 ? List.of(calls) : groupCalls(calls);
    List<ScriptCall> merged = Lists.map(groups, CallMerger::mergeCalls);
    Supplier<List<ScriptResult>> receiver;
    try {
      receiver = sender.apply(merged);
    } finally {
      for (int i = 0; i < groups.size(); i++) {
        // So that each call's retry can tell whether the merged call has run.
        for (ScriptCall call : groups.get(i)) {
          call.firstRequestNumber = merged.get(i).firstRequestNumber;
        }
      }
    }
    return () -> {
      List<ScriptResult> results = receiver.get();
      Map<ScriptCall, ScriptResult> resultsByCall = HashMap.newHashMap(calls.size());
      for (int i = 0; i < groups.size(); i++) {
        splitResult(results.get(i), groups.get(i), resultsByCall);
      }
      return resultsByCall;
    };
  }

  private static List<List<ScriptCall>> groupCalls(List<ScriptCall> calls) {
    Map<Object, List<ScriptCall>> groups = new LinkedHashMap<>();
    Set<Target> mergedTargets = new HashSet<>();
    for (ScriptCall call : calls) {
      // A script checks all its keys before it changes one, so it must not get a key twice.
      Object key =
          call instanceof MergeableCall mergeable
                  && mergeable.getMergeableTarget() instanceof Target target
                  && mergedTargets.add(target)
              ? mergeable.getMergeKey()
              : call;
      groups.computeIfAbsent(key, _ -> new ArrayList<>()).add(call);
    }
    return List.copyOf(groups.values());
  }

  private static ScriptCall mergeCalls(List<ScriptCall> group) {
    if (group.size() == 1) {
      return group.getFirst();
    }
    List<MergeableCall> calls = Lists.map(group, MergeableCall.class::cast);
    return calls.getLast().merge(calls);
  }

  private static void splitResult(
      ScriptResult result, List<ScriptCall> group, Map<ScriptCall, ScriptResult> resultsByCall) {
    if (group.size() == 1 || !(result instanceof Success(Status status, ReplyReader reply))) {
      group.forEach(call -> resultsByCall.put(call, result));
      return;
    }
    List<Object> elements = status == Status.OK ? reply.readRemaining() : List.of();
    int size = status == Status.OK ? ((MergeableCall) group.getFirst()).getReplySize() : 0;
    int commonCount = elements.size() - size * group.size();
    for (int i = 0; i < group.size(); i++) {
      List<Object> own = new ArrayList<>(elements.subList(0, commonCount));
      own.addAll(elements.subList(commonCount + i * size, commonCount + (i + 1) * size));
      resultsByCall.put(group.get(i), ((MergeableCall) group.get(i)).toOwnResult(status, own));
    }
  }
}
