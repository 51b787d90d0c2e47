package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.awaitResult;
import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.CacheConfigs.newReadThroughConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.CacheUnavailableException;
import dev.picket.contract.support.BlockingPoint;
import dev.picket.contract.support.CountingLoader;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code loadAll} that replaces existing values must not leave an older one in service. */
public class ReloadRaceTest extends AbstractRaceTest {
  private final CountingLoader loader = new CountingLoader();
  private Node reloader;
  private Node sharer;

  @BeforeEach
  protected void cacheOldValue() {
    reloader = startNode(newReadThroughConfig(loader));
    sharer = startNode();
    reloader.putWithRetry("k", "old");
    sharer.awaitCachedInMemory("k", "old");
  }

  private Future<Void> startReload() {
    var done = new CompletionListenerFuture();
    reloader.cache().loadAll(Set.of("k"), true, done);
    return done;
  }

  private void setMaxMemory(String bytes) {
    redis.execute("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", bytes);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  public void reloadAtMaxmemoryFailsAndRemovesOldValue(boolean fillsUpDuringLoad) {
    loader.setLoadFunction(_ -> {
      setMaxMemory("1");
      return "new";
    });
    setMaxMemory(fillsUpDuringLoad ? "0" : "1");

    assertThatThrownBy(startReload()::get)
        .cause()
        .isInstanceOf(CacheUnavailableException.class)
        .hasMessageContaining("maxmemory");

    sharer.assertReplaced("k", "old", null);
  }

  /** Makes the loader run {@code action} in its first call, and return "new". */
  private void runInFirstLoad(Runnable action) {
    var isFirst = new AtomicBoolean(true);
    loader.setLoadFunction(_ -> {
      if (isFirst.getAndSet(false)) {
        action.run();
      }
      return "new";
    });
  }

  @Test
  public void reloadWhoseFenceIsEvictedLoadsAgain() {
    runInFirstLoad(() -> state.deleteKeys("fence:"));

    awaitResult(startReload());

    sharer.assertReplaced("k", "old", "new");
  }

  @Test
  public void reloadDoesNotRemoveValueOfSlowWrite() {
    BlockingPoint inProcessor = newBlockingPoint();
    var write = new CompletableFuture<CompletableFuture<?>>();
    runInFirstLoad(() -> {
      write.complete(
          runAsync(() ->
              sharer
                  .cache()
                  .invoke(
                      "k",
                      (entry, _) -> {
                        entry.setValue(inProcessor.blockThenReturn("written"));
                        return null;
                      })));
      inProcessor.awaitBlocked();
    });
    Future<Void> reload = startReload();
    // The first fill has timed out on the lock. The second waits for it.
    waitUntil(() -> assertThat(loader.getLoadCount()).isEqualTo(2));

    inProcessor.release();

    awaitResult(reload);
    // The reload ends once the write has revoked the key, which may be before it stores its row.
    awaitResult(write.join());
    sharer.assertReplaced("k", "old", "written");
  }

  @Test
  public void reloadOfOversizedValueFailsAndRemovesOldValue() {
    loader.setLoadFunction(_ -> "x".repeat(13 << 20));

    assertThatThrownBy(startReload()::get).cause().hasMessageContaining("limit");

    sharer.assertReplaced("k", "old", null);
  }

  @Test
  public void reloadWhoseLoaderThrowsKeepsOldValue() {
    loader.setLoadFunction(_ -> {
      throw new CacheUnavailableException("another cache is down");
    });

    assertThatThrownBy(startReload()::get).hasMessageContaining("another cache is down");

    assertThat(sharer.cache().get("k")).isEqualTo("old");
  }
}
