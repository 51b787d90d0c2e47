package dev.picket.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.PicketCachingProvider;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class OperationQueueTest {
  @AutoClose private final CacheManager manager = new PicketCachingProvider().getCacheManager();

  @AutoClose
  private final CacheManager otherManager = new PicketCachingProvider().getCacheManager();

  @Test
  void blockingQueueBlocksOnlyItsCreator() {
    var queue = OperationQueue.createBlocking(manager);

    assertThat(queue.submit(Thread::currentThread)).isCompletedWithValue(Thread.currentThread());
    assertThat(
            CompletableFuture.supplyAsync(
                    () -> queue.submit(Thread::currentThread).join().equals(Thread.currentThread()),
                    Thread::startVirtualThread)
                .join())
        .isFalse();
  }

  @Test
  void operationsRunInOrderAfterAFailureOrCancellation() {
    var mayBlock = new AtomicBoolean();
    var queue = new OperationQueue(manager, mayBlock::get);
    var release = new CompletableFuture<Boolean>();
    List<String> order = new CopyOnWriteArrayList<>();

    var _ =
        queue.execute(() -> {
          release.join();
          order.add("first");
          throw new IllegalStateException("failed");
        });
    queue.execute(() -> order.add("second")).cancel(true);
    mayBlock.set(true);
    CompletableFuture<?> last = queue.execute(() -> order.add("third"));
    release.complete(true);

    last.join();
    assertThat(order).containsExactly("first", "second", "third");
    assertThatThrownBy(queue.getCompletion()::join).hasRootCauseMessage("failed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closeWaitsForQueuedOperationsWhileTheCachesAreOpen(boolean isOwnManager) {
    manager.createCache("c", new MutableConfiguration<String, String>()).put("k", "outdated");
    var queue = OperationQueue.createNonBlocking(isOwnManager ? manager : otherManager);
    queue.addManager(manager);
    var release = new CompletableFuture<Boolean>();
    var _ = queue.execute(release::join);
    CompletableFuture<Boolean> eviction = queue.submit(() -> manager.getCache("c").remove("k"));

    Thread closer = Thread.ofPlatform().start(manager::close);
    await()
        .until(
            closer::getState,
            state -> state == Thread.State.TIMED_WAITING || state == Thread.State.TERMINATED);
    release.complete(true);

    assertThat(eviction.join()).isTrue();
    await().until(manager::isClosed);
  }

  @Test
  @Timeout(value = 10, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void operationThatClosesItsManagerDoesNotWaitForItself() {
    OperationQueue.createNonBlocking(manager).execute(manager::close).join();

    assertThat(manager.isClosed()).isTrue();
  }
}
