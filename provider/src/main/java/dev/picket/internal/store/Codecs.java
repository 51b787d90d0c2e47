package dev.picket.internal.store;

import dev.picket.KeyEncoder;
import dev.picket.internal.config.CacheSettings;
import dev.picket.internal.config.Settings;
import dev.picket.internal.config.UserClasses;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.copy.ValueConverterFactory;
import dev.picket.internal.key.KeyCodec;
import dev.picket.internal.serial.ClassFilter;
import dev.picket.internal.serial.ClassResolver;
import dev.picket.internal.serial.JavaSerialization;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The key codec and value converter of one cache manager, or of one of its caches.
 *
 * <p>All per-class metadata is reachable only from this object, never from a static field, a {@code
 * ClassValue} or a thread, so releasing the manager frees every class loader involved.
 */
public final class Codecs {
  private final KeyCodec keys;
  private final ValueConverterFactory converters;
  private final ValueConverter values;

  /** Creates a manager's codecs from the settings of the same names. */
  public Codecs(
      ClassLoader loader,
      @Nullable String valueCodec,
      List<String> keyEncoderClasses,
      String filterPattern) {
    var classes = new ClassResolver(loader, new ClassFilter(filterPattern));
    List<KeyEncoder<?, ?>> encoders =
        keyEncoderClasses.stream()
            .<KeyEncoder<?, ?>>map(name ->
                UserClasses.instantiate(loader, name, KeyEncoder.class, "picket.key-encoders"))
            .toList();
    keys = new KeyCodec(encoders, new JavaSerialization(classes));
    converters = new ValueConverterFactory(classes, valueCodec);
    values = converters.getDefaultConverter();
  }

  private Codecs(Codecs manager, ValueConverter values) {
    keys = manager.keys;
    converters = manager.converters;
    this.values = values;
  }

  /** Creates a manager's codecs, and throws if those of any cache cannot be created. */
  public static Codecs fromSettings(Settings settings, ClassLoader loader) {
    var codecs =
        new Codecs(loader, settings.valueCodec(), settings.keyEncoders(), settings.serialFilter());
    codecs.converters.checkSettings(settings.defaults(), "picket.defaults");
    settings
        .caches()
        .forEach((name, cache) -> codecs.converters.checkSettings(cache, "picket.caches." + name));
    return codecs;
  }

  /** Returns the codecs of a cache whose values are declared as {@code valueType}. */
  public Codecs forCache(String name, CacheSettings settings, Class<?> valueType) {
    return new Codecs(this, converters.createConverter(name, settings, valueType));
  }

  public void excludeFromJson(String cacheName) {
    converters.excludeFromJson(cacheName);
  }

  /** Returns the built-in codecs, whatever the settings, for a cache of Picket's own values. */
  public Codecs forInternalCache() {
    return new Codecs(this, converters.getPlainConverter());
  }

  public KeyCodec getKeyCodec() {
    return keys;
  }

  public ValueConverter getValueConverter() {
    return values;
  }
}
