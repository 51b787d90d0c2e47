package dev.picket.races;

import java.util.Collection;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheWriter;

/**
 * A writer that passes the value of each single-key write to {@code onWrite}, and ignores other
 * calls.
 */
record CallbackWriter(Consumer<String> onWrite) implements CacheWriter<String, String> {
  static MutableConfiguration<String, String> newWriteThroughConfig(Consumer<String> onWrite) {
    return new MutableConfiguration<String, String>()
        .setWriteThrough(true)
        .setCacheWriterFactory(() -> new CallbackWriter(onWrite));
  }

  @Override
  public void write(Cache.Entry<? extends String, ? extends String> entry) {
    onWrite.accept(entry.getValue());
  }

  @Override
  public void writeAll(Collection<Cache.Entry<? extends String, ? extends String>> entries) {}

  @Override
  public void delete(Object key) {}

  @Override
  public void deleteAll(Collection<?> keys) {}
}
