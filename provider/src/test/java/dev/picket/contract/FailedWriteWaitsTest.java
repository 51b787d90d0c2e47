package dev.picket.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.CacheUnavailableException;
import dev.picket.MethodCache;
import dev.picket.PicketCachingProvider;
import dev.picket.internal.jcache.InvalidationWaits;
import dev.picket.internal.jcache.MethodCacheImpl;
import dev.picket.internal.util.InDoubtException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The order of writes and waits at the end of a transaction in an outage. */
class FailedWriteWaitsTest {
  @Test
  void everyWriteStartsBeforeTheFirstWait() {
    List<String> events = new ArrayList<>();
    try (var manager = new PicketCachingProvider().getCacheManager()) {
      InvalidationWaits.overlapWaits(() -> {
        for (String name : List.of("a", "b")) {
          ((MethodCacheImpl) MethodCache.of(manager, name))
              .write(() -> {
                events.add("write " + name);
                throw new InDoubtException(
                    new CacheUnavailableException("Redis is down"),
                    () -> events.add("wait " + name));
              });
        }
      });
    }

    assertThat(events).containsExactly("write a", "write b", "wait a", "wait b");
  }
}
