package dev.picket.spi;

import dev.picket.EntryReport;
import dev.picket.internal.jcache.AdminClient;
import dev.picket.internal.management.KeyInspector;
import dev.picket.internal.util.Lists;
import java.util.List;
import javax.cache.Cache;

/**
 * The state of one key, for a framework's management endpoint.
 *
 * @param keyType the name of the key's class
 * @param key the key's string form
 */
public record KeyReport(String keyType, String key, EntryReport entry) {
  /**
   * Inspects the keys of Picket's {@code cache} that {@code text} denotes, as {@link
   * dev.picket.PicketStatisticsMXBean#inspect} does. If any is stored, it omits the others.
   */
  public static List<KeyReport> inspectKeys(Cache<?, ?> cache, String text) {
    return Lists.map(
        KeyInspector.preferStored(AdminClient.findKeys(cache, Object.class, text, _ -> {})),
        match ->
            new KeyReport(
                match.key().getClass().getName(), match.key().toString(), match.report()));
  }
}
