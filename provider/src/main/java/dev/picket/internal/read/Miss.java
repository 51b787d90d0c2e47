package dev.picket.internal.read;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.store.Key;
import dev.picket.internal.store.KeyHistory;
import dev.picket.internal.store.LoadLock;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.LockTimeoutException;
import dev.picket.internal.write.PendingOperation;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** The state of one key in a {@link LoadRequest}. */
final class Miss {
  enum Stage {
    /** Must be read again. */
    UNREAD,
    /** Has a fence, and needs the load lock. */
    LEADING,
    /** Waits for another caller's load. */
    FOLLOWING,
    /** Cannot be stored. */
    DIRECT,
    /** Cannot be stored, since a server is down or full. */
    UNAVAILABLE,
    DONE
  }

  final Key key;
  Stage stage = Stage.UNREAD;
  LoadLock.@Nullable Request lockRequest;
  @Nullable InFlightLoad load;
  @Nullable Object storedValue;

  /** In a reload, the changes of the key since its loader was called. */
  @Nullable Supplier<KeyHistory> history;

  /** Set if a reload may have been superseded by a clear, whose effect it must then leave. */
  boolean mayBeCleared;

  Miss(Key key) {
    this.key = key;
  }

  InFlightLoad getLoad() {
    return requireNonNull(load);
  }

  void complete(@Nullable Value value) {
    storedValue = value == null ? null : value.storedValue();
    stage = Stage.DONE;
  }

  /**
   * Makes a reload try again unless {@code fill} was stored, or superseded by a write. The loss of
   * its fence, or an older fill, also supersedes it, and leaves an older value.
   */
  void reopenIfNotReplaced(PendingOperation fill) {
    if (fill.getFailure() instanceof CacheException failure) {
      stage = failure instanceof LockTimeoutException ? Stage.UNREAD : Stage.UNAVAILABLE;
    } else if (fill.superseded) {
      KeyHistory sinceLoad = requireNonNull(history).get();
      stage = sinceLoad == KeyHistory.WRITTEN ? Stage.DONE : Stage.UNREAD;
      mayBeCleared = sinceLoad == KeyHistory.UNKNOWN;
    }
  }
}
