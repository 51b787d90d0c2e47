package dev.picket.internal.cluster;

import dev.picket.internal.redis.RedisException;
import dev.picket.internal.redis.ReplyReader;

/** The outcome of a {@link ScriptCall}. */
public sealed interface ScriptResult {
  /** The status in a script's reply. */
  enum Status {
    OK,
    /** The caller's epoch is not the stored one. Nothing was changed. */
    STALE,
    /** Another operation has a lock. */
    BUSY,
    /** The lock of a whole cache has made progress, and needs another call. */
    SCANNING,
    /** Every target was skipped: its fence is invalid, or it has already been repaired. */
    NOTHING_TO_LOCK,
    /** Abandoned locks must be repaired first. */
    NEEDS_REPAIR,
    NO_TOKENS,
    /** The operation no longer holds its locks. */
    LOST
  }

  record Success(Status status, ReplyReader reply) implements ScriptResult {}

  /** Redis replied with an error, such as {@code OOM}. */
  record Rejected(RedisException cause) implements ScriptResult {}
}
