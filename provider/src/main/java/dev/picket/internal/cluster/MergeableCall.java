package dev.picket.internal.cluster;

import dev.picket.internal.cluster.ScriptResult.Status;
import dev.picket.internal.cluster.ScriptResult.Success;
import dev.picket.internal.redis.ReplyReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call that can share one run of its script with concurrent calls for other keys, since starting
 * a script costs Redis two to three times as much as one more key does. The reply of a merged call
 * has the common elements, followed by the same number of elements for each of its calls.
 */
public class MergeableCall extends ScriptCall {
  private record MergeKey(Script script, Epoch epoch, List<Object> commonArguments) {}

  private final MergeKey mergeKey;
  private final int replySize;
  private @Nullable Target target;

  /**
   * Creates a call, to which the caller adds the keys and arguments of its own targets.
   *
   * @param replySize the number of reply elements for a call with one target
   * @param commonArguments the first arguments, which are equal in calls that are merged
   */
  public MergeableCall(
      RedisSession session, Script script, Epoch epoch, int replySize, Object... commonArguments) {
    super(session, script, epoch);
    this.replySize = replySize;
    mergeKey = new MergeKey(script, epoch, List.of(commonArguments));
    addArguments(commonArguments);
  }

  /** Lets the first attempt of this call, which is for {@code onlyTarget} alone, be merged. */
  public final void allowMerging(Target onlyTarget) {
    target = onlyTarget;
  }

  /** Returns null if the call must run alone. A retry does, since it may have run before. */
  final @Nullable Target getMergeableTarget() {
    return firstRequestNumber == 0 && !mayHaveRun ? target : null;
  }

  final Object getMergeKey() {
    return mergeKey;
  }

  /** Returns one call with the keys and arguments of all {@code calls}, of which this is one. */
  protected ScriptCall merge(List<MergeableCall> calls) {
    var merged = session.createCall(script, epoch);
    int commonCount = mergeKey.commonArguments.size();
    merged.arguments.addAll(arguments.subList(0, commonCount));
    for (ScriptCall call : calls) {
      merged.keys.addAll(call.keys);
      merged.arguments.addAll(call.arguments.subList(commonCount, call.arguments.size()));
    }
    return merged;
  }

  /** Returns this call's result, given its part of the reply to a merged call. */
  protected Success toOwnResult(Status status, List<Object> elements) {
    return new Success(status, new ReplyReader(elements));
  }

  final int getReplySize() {
    return replySize;
  }
}
