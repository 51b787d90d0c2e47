package dev.picket.examples.feed;

import static java.util.Objects.requireNonNull;

import dev.picket.PicketCache;
import dev.picket.SoftHardExpiryPolicy;
import java.time.Duration;
import java.util.function.Function;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;

/** Users' feeds, which are rebuilt once they are an hour old, and never served after a week. */
public final class Feeds {
  public static final String CACHE = "feeds";

  private final PicketCache<String, String> cache;
  private final Function<String, String> compute;

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  public Feeds(CacheManager manager, Function<String, String> compute) {
    var configuration =
        new MutableConfiguration<String, String>()
            .setExpiryPolicyFactory(
                SoftHardExpiryPolicy.factoryOf(Duration.ofHours(1), Duration.ofDays(7)));
    this.cache = manager.createCache(CACHE, configuration).unwrap(PicketCache.class);
    this.compute = compute;
  }

  /**
   * On a miss, one caller in the cluster computes the feed and the others wait for it. After the
   * soft TTL all callers get the old feed without waiting, and one refresh runs in the background.
   */
  public String read(String user) {
    return requireNonNull(cache.get(user, compute));
  }

  /**
   * The same with JCache's methods alone. Past the soft TTL one caller gets a miss, and the others
   * the old feed. With no entry at all, every caller computes it: prefer {@link #read}.
   */
  public String readWithGetAndPut(String user) {
    String feed = cache.get(user);
    if (feed == null) {
      feed = compute.apply(user);
      cache.put(user, feed);
    }
    return feed;
  }
}
