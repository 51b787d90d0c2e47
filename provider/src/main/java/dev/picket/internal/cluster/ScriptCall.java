package dev.picket.internal.cluster;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.redis.EncodedArgument;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.row.RedisRowFormat;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One invocation of a script, with the keys and arguments that are not in {@code common.lua}. */
public class ScriptCall {
  final Script script;

  /** Null for a script that needs no epoch, and for the first heartbeat. */
  final @Nullable Epoch epoch;

  final List<EncodedArgument> keys = new ArrayList<>();
  final List<EncodedArgument> arguments = new ArrayList<>();
  protected final RedisSession session;

  /** The request number of the first attempt, or 0 before it has been sent. */
  long firstRequestNumber;

  /** The request number of the last attempt. */
  long requestNumber;

  /** Set once Redis has replied that it lacks the script. */
  boolean sendsSource;

  /** Set if an attempt has failed, unless a later reply shows that it did not run. */
  boolean mayHaveRun;

  public ScriptCall(RedisSession session, Script script, @Nullable Epoch epoch) {
    this.session = session;
    this.script = script;
    this.epoch = epoch;
  }

  public final ScriptCall addKey(String key) {
    keys.add(EncodedArgument.of(key));
    return this;
  }

  /** Adds strings, numbers, byte arrays or the names of enum constants. */
  public final ScriptCall addArguments(Object... values) {
    for (Object value : values) {
      arguments.add(EncodedArgument.of(value));
    }
    return this;
  }

  /** Adds the target's fence as a key, and its digest as an argument. */
  public final ScriptCall addTarget(Target target) {
    return addKey(session.keys.getFenceKey(target)).addArguments(target.getDigestPrefix());
  }

  public final ScriptCall addTargets(List<Target> targets) {
    targets.forEach(this::addTarget);
    return this;
  }

  /** Adds the key of the target's row, and the arguments that {@code write_row()} takes. */
  public final ScriptCall addRow(Target target, EntryStore.Mutation mutation, long ttlMillis) {
    return addKey(session.keys.getRowKey(target))
        .addArguments(RedisRowFormat.toBytes(mutation), ttlMillis);
  }

  /** Adds the keys of the target's fence and load lock. */
  public final ScriptCall addLoadLockKeys(Target target) {
    return addKey(session.keys.getFenceKey(target)).addKey(session.keys.getLoadLockKey(target));
  }

  public final ScriptResult.Success execute() {
    return session.execute(this);
  }

  /** Returns the reply that follows the status. Throws unless the status is {@code OK}. */
  public final ReplyReader executeExpectingOk() {
    return requireOk(execute());
  }

  public final ReplyReader requireOk(ScriptResult.Success result) {
    return switch (result.status()) {
      case OK -> result.reply();
      case STALE -> throw LeaseState.createEpochEndedException();
      default ->
          throw new CacheUnavailableException(
              "Script %s returned %s: the operation lost its lock or its reply"
                  .formatted(script, result.status()));
    };
  }

  /** Whether an attempt before the last one may have run. */
  public final boolean mayHaveRunBefore() {
    return mayHaveRun;
  }
}
