package dev.picket.internal.tag;

import static dev.picket.contract.support.AsyncCalls.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.Invalidation;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.store.FillBlock;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.util.Clock;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LocalTagStoreTest {
  private final AtomicLong now = new AtomicLong(1);
  private final LocalTagStore store =
      new LocalTagStore(
          new MarkIssuer(),
          new Clock() {
            @Override
            public long now() {
              return now.get();
            }

            @Override
            public long currentTimeMillis() {
              return 0;
            }
          });

  private List<TagVersion> findVersions(String tag) {
    return store.findVersions(Set.of(tag), () -> Clock.NEVER);
  }

  @Test
  void versionLivesExactlyAsLongAsAnEntryHasIt() {
    TagVersion used = findVersions("used").getFirst();
    var unused = new WeakReference<>(findVersions("unused").getFirst());

    waitUntil(() -> {
      System.gc();
      assertThat(unused.get()).isNull();
    });

    assertThat(findVersions("used")).containsExactly(used);
  }

  @Test
  void overlappingInvalidationsBlockATagUntilTheLastCloses() {
    Invalidation first = store.beginInvalidation(Set.of("t"));
    Invalidation second = store.beginInvalidation(Set.of("t"));

    first.close();
    assertThat(findVersions("t")).isNull();
    second.close();
    assertThat(findVersions("t")).hasSize(1);
  }

  @Test
  void abandonedInvalidationEndsAndItsLateCloseInvalidatesAgain() {
    Invalidation invalidation = store.beginInvalidation(Set.of("t"));
    store.sweep();
    assertThat(findVersions("t")).isNull();

    now.addAndGet(FillBlock.MAX_DURATION.toNanos());
    store.sweep();
    TagVersion version = findVersions("t").getFirst();
    invalidation.close();

    assertThat(version.isKnownOutdated()).isTrue();
  }
}
