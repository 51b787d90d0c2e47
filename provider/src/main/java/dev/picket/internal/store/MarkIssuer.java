package dev.picket.internal.store;

import dev.picket.Mark;
import dev.picket.internal.util.ChangeIndex;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Numbers a manager's marks, and indexes the recent changes to its local caches by that number. */
public final class MarkIssuer {
  /**
   * A mark.
   *
   * @param shared the positions that the partitions had reached, or null without Redis
   * @param original the older mark that this one substitutes for in one cache, or null
   */
  public record IssuedMark(
      MarkIssuer issuer,
      long number,
      FillCondition.@Nullable Fence shared,
      @Nullable IssuedMark original)
      implements Mark {
    /** Returns a substitute for {@code older}, in a cache that has not changed in between. */
    public IssuedMark substituteFor(IssuedMark older) {
      return new IssuedMark(issuer, number, shared, older.getOriginal());
    }

    /** Returns the mark that applies to what all caches have in common, which is the tags. */
    public IssuedMark getOriginal() {
      return original != null ? original : this;
    }
  }

  private record ChangedKey(Object cacheId, Key key) {}

  private final AtomicLong last = new AtomicLong();
  private final ChangeIndex changes = new ChangeIndex(last::get);

  public IssuedMark issueMark(FillCondition.@Nullable Fence shared) {
    return new IssuedMark(this, last.incrementAndGet(), shared, null);
  }

  /** Returns the number of the last mark, or 0 if there has been none. */
  public long getLastNumber() {
    return last.get();
  }

  /** Records that a key of a local cache has changed. It costs nothing before the first mark. */
  public void recordChange(Object cacheId, Key key) {
    if (getLastNumber() != 0) {
      changes.recordChange(new ChangedKey(cacheId, key));
    }
  }

  /** Returns the number of the last mark before the key's last change, or a higher number. */
  public long getLastChange(Object cacheId, Key key) {
    return changes.getLastChange(new ChangedKey(cacheId, key));
  }

  public boolean isOlder(Mark mark, Mark other) {
    return requireIssued(mark).number < requireIssued(other).number;
  }

  public IssuedMark requireIssued(Mark mark) {
    if (mark instanceof IssuedMark issued && issued.issuer.equals(this)) {
      return issued;
    }
    throw new IllegalArgumentException("The mark is not from a cache of this manager");
  }
}
