package dev.picket.internal.copy;

import static java.util.Objects.requireNonNullElse;

import dev.picket.ValueCodec;
import dev.picket.internal.config.CacheSettings;
import dev.picket.internal.config.Compression;
import dev.picket.internal.config.UserClasses;
import dev.picket.internal.json.JsonCodec;
import dev.picket.internal.serial.ClassResolver;
import dev.picket.internal.serial.JavaSerialization;
import dev.picket.internal.serial.PojoDescriptors;
import dev.picket.internal.util.Reflection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Creates the converters of one manager's caches, which share each codec and its metadata. */
public final class ValueConverterFactory {
  private static final String PLAIN = "plain";

  private final ClassResolver classes;
  private final String defaultCodecName;
  private final PojoDescriptors pojoDescriptors = new PojoDescriptors();
  private final ValueConverter plain;

  private final Set<String> cacheNamesWithoutJson = ConcurrentHashMap.newKeySet();

  // Both change only while the manager opens.
  private final Map<String, ValueConverter> convertersByCodecClass = new ConcurrentHashMap<>();
  private volatile @Nullable JsonCodec json;

  /** Creates the factory. {@code valueCodec} is the manager's setting of that name. */
  public ValueConverterFactory(ClassResolver classes, @Nullable String valueCodec) {
    this.classes = classes;
    defaultCodecName = requireNonNullElse(valueCodec, PLAIN);
    plain =
        new ValueConverter(new JavaSerialization(classes, pojoDescriptors), classes.getLoader());
  }

  public ValueConverter getPlainConverter() {
    return plain;
  }

  public ValueConverter getDefaultConverter() {
    return getConverter(defaultCodecName, Object.class, "picket.value-codec");
  }

  /** Returns the converter of a cache whose values are declared as {@code valueType}. */
  public ValueConverter createConverter(
      String cacheName, CacheSettings settings, Class<?> valueType) {
    String codecName = settings.valueCodec().orElse(defaultCodecName);
    ValueConverter converter =
        codecName.equals(JsonCodec.NAME) && cacheNamesWithoutJson.contains(cacheName)
            ? plain
            : getConverter(codecName, valueType, "value-codec");
    return converter.withCompression(settings.compression());
  }

  /** Makes a later cache of this name use {@code plain} if its settings select {@code json}. */
  public void excludeFromJson(String cacheName) {
    cacheNamesWithoutJson.add(cacheName);
  }

  /** Throws if a class that the {@code settings} at {@code blockPath} need cannot be loaded. */
  public void checkSettings(CacheSettings settings, String blockPath) {
    settings
        .valueCodec()
        .ifPresent(name -> getConverter(name, Object.class, blockPath + ".value-codec"));
    if (settings.compression() == Compression.LZ4) {
      checkLibrary(
          blockPath + ".compression = lz4",
          "net.jpountz.lz4.LZ4Factory",
          "at.yawk.lz4:lz4-java",
          "org.lz4.java");
    }
  }

  private ValueConverter getConverter(String codecName, Class<?> valueType, String setting) {
    return switch (codecName) {
      case PLAIN -> plain;
      case JsonCodec.NAME -> plain.withJsonCodec(getJsonCodec(setting).withValueType(valueType));
      default -> getCustomConverter(codecName, setting);
    };
  }

  private JsonCodec getJsonCodec(String setting) {
    JsonCodec codec = json;
    if (codec == null) {
      checkLibrary(
          setting + " = json",
          "tools.jackson.core.json.JsonFactory",
          "tools.jackson.core:jackson-core",
          "tools.jackson.core");
      codec = new JsonCodec(classes, pojoDescriptors);
      json = codec;
    }
    return codec;
  }

  private ValueConverter getCustomConverter(String className, String setting) {
    ValueConverter converter = convertersByCodecClass.get(className);
    if (converter == null) {
      ClassLoader loader = classes.getLoader();
      converter =
          new ValueConverter(
              UserClasses.instantiate(loader, className, ValueCodec.class, setting), loader);
      convertersByCodecClass.put(className, converter);
    }
    return converter;
  }

  private static void checkLibrary(
      String setting, String className, String artifact, String moduleName) {
    if (Reflection.findClass(className, ValueConverterFactory.class.getClassLoader()) == null) {
      throw new CacheException(
          "%s needs the dependency %s, and on the module path also \"requires %s\""
              .formatted(setting, artifact, moduleName));
    }
  }
}
