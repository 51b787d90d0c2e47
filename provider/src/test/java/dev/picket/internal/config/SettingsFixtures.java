package dev.picket.internal.config;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.net.URI;
import java.util.Map;
import java.util.Properties;
import javax.cache.CacheException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.api.ThrowableAssertAlternative;

/** Loads settings without the system properties and environment of the test's JVM. */
final class SettingsFixtures {
  static final URI NO_FILE = URI.create("urn:picket:default");
  static final ClassLoader LOADER = SettingsFixtures.class.getClassLoader();

  private SettingsFixtures() {}

  /** Takes lines of the form {@code name=value}, without the {@code picket.} prefix. */
  static Properties createProperties(String... lines) {
    var properties = new Properties();
    for (String line : lines) {
      String[] parts = line.split("=", 2);
      properties.setProperty("picket." + parts[0], parts[1]);
    }
    return properties;
  }

  static Settings load(URI uri, ClassLoader loader, Properties properties) {
    return Settings.read(ConfigSources.merge(uri, loader, properties, new Properties(), Map.of()));
  }

  static Settings load(URI uri) {
    return load(uri, LOADER, new Properties());
  }

  static Settings loadLocal(String... lines) {
    return load(NO_FILE, LOADER, createProperties(lines));
  }

  static SharedModeSettings loadShared(String... lines) {
    var properties =
        createProperties("namespace=n", "redis.url=redis://r", "scylla.contact-points=s");
    properties.putAll(createProperties(lines));
    return load(NO_FILE, LOADER, properties).sharedMode();
  }

  static ThrowableAssertAlternative<CacheException> assertRejected(ThrowingCallable load) {
    return assertThatExceptionOfType(CacheException.class).isThrownBy(load);
  }
}
