package dev.picket.internal.write;

import dev.picket.Invalidation;
import dev.picket.internal.store.FillBlock;
import dev.picket.internal.store.FillCondition;
import dev.picket.internal.store.Key;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Closeables;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One cache's open invalidations. Each is a {@link FillBlock} with a removal at both ends. */
public final class Invalidations implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Invalidations.class.getName());

  /** An invalidation whose owner may take over the final removal. */
  public interface Releasable extends Invalidation {
    /** Unblocks fills and removes nothing. The caller must then write or remove every key. */
    void release();
  }

  private final StoreSpec spec;
  private final Store store;
  private final WritePipeline pipeline;
  private final Set<OpenInvalidation> open = ConcurrentHashMap.newKeySet();

  public Invalidations(StoreSpec spec, Store store, WritePipeline pipeline) {
    this.spec = spec;
    this.store = store;
    this.pipeline = pipeline;
  }

  public Releasable begin(List<Key> keys) {
    Runnable removal = () -> pipeline.invalidate(keys);
    return begin(store.blockFills(keys), removal, removal);
  }

  /**
   * As {@link #begin(List)}, but the first removal runs as a fill, which marks do not count as a
   * change, so that the caller's earlier mark is still valid after {@link Releasable#release}. If
   * that fill is superseded, an ordinary removal follows.
   */
  public Releasable beginUnmarked(Key key) {
    FillCondition.Fence fence = store.findFence(key);
    Runnable removal = () -> pipeline.invalidate(List.of(key));
    Runnable firstRemoval =
        () -> {
          if (fence == null || !pipeline.fill(key, fence, Change.Remove.BY_SOURCE)) {
            removal.run();
          }
        };
    return begin(store.blockFills(List.of(key)), firstRemoval, removal);
  }

  public Releasable beginAll() {
    pipeline.rejectReentry(null);
    return begin(store.blockAllFills(), store::clear, store::clear);
  }

  /** {@code fillBlock} prevents new fences, and {@code firstRemoval} invalidates existing ones. */
  private Releasable begin(FillBlock fillBlock, Runnable firstRemoval, Runnable finalRemoval) {
    try {
      firstRemoval.run();
    } catch (RuntimeException | Error e) {
      fillBlock.release();
      throw e;
    }
    var invalidation = new OpenInvalidation(fillBlock, finalRemoval);
    open.add(invalidation);
    return invalidation;
  }

  /** Ends the invalidations that are older than {@link FillBlock#MAX_DURATION}. */
  public void endExpired() {
    long now = spec.clock().now();
    for (OpenInvalidation invalidation : open) {
      if (now - invalidation.startedAt >= FillBlock.MAX_DURATION.toNanos()) {
        LOG.log(
            Level.WARNING,
            "An Invalidation of cache '%s' was not closed within %d minutes, and has been ended"
                .formatted(spec.name(), FillBlock.MAX_DURATION.toMinutes()));
        invalidation.endAndLogFailure();
      }
    }
  }

  @Override
  public void close() {
    open.forEach(OpenInvalidation::endAndLogFailure);
  }

  private final class OpenInvalidation implements Releasable {
    private final FillBlock fillBlock;
    private final Runnable removal;
    private final long startedAt = spec.clock().now();
    private volatile boolean closed;

    OpenInvalidation(FillBlock fillBlock, Runnable removal) {
      this.fillBlock = fillBlock;
      this.removal = removal;
    }

    /** Its transaction may still commit, so a later {@link #close} removes the entries again. */
    void endAndLogFailure() {
      Closeables.closeIfCloseable((AutoCloseable) this::removeAndRelease);
    }

    @Override
    public void close() {
      if (!closed) {
        closed = true;
        removeAndRelease();
      }
    }

    private void removeAndRelease() {
      try {
        removal.run();
      } finally {
        release();
      }
    }

    @Override
    public void release() {
      if (open.remove(this)) {
        fillBlock.release();
      }
    }
  }
}
