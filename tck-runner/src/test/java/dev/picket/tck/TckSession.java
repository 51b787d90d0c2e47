package dev.picket.tck;

import dev.picket.testkit.Servers;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/** Prepares the JVM of one TCK run for the store that {@code tck.store} names. */
public final class TckSession implements LauncherSessionListener {
  private static final Pattern GETEX_CALLS = Pattern.compile("cmdstat_getex:calls=(\\d+)");

  @Override
  public void launcherSessionOpened(LauncherSession session) {
    String store = System.getProperty("tck.store");
    if (store == null) {
      return;
    }
    LongSupplier fenceReadCount = () -> 0;
    if (!store.equals("local")) {
      Servers servers = store.equals("shared") ? Servers.shared() : Servers.sharedRedisAlone();
      System.getProperties().putAll(servers.settings());
      // The TCK fills this cache with objects that cannot be serialised.
      System.setProperty("picket.caches.sampleCache.shared", "false");
      long before = readFenceReadCount();
      fenceReadCount = () -> readFenceReadCount() - before;
    }
    session
        .getLauncher()
        .registerTestExecutionListeners(new TckResultRecorder(store, fenceReadCount));
  }

  /**
   * Counts the {@code GETEX} commands: a read that misses in memory sends one, a heartbeat none.
   */
  private static long readFenceReadCount() {
    try (var redis = Servers.sharedRedisAlone().openRedis()) {
      return GETEX_CALLS
          .matcher(redis.info("commandstats"))
          .results()
          .mapToLong(match -> Long.parseLong(match.group(1)))
          .sum();
    }
  }
}
