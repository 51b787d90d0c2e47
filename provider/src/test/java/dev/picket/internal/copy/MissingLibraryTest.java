package dev.picket.internal.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.PicketCachingProvider;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An application may exclude the library of a setting that it does not use. */
class MissingLibraryTest {
  @ParameterizedTest
  @CsvSource({
    "picket.caches.c.value-codec, json, jackson-core",
    "picket.defaults.compression, lz4, lz4-java"
  })
  void onlySettingThatNeedsLibraryFails(String setting, String value, String artifact)
      throws Exception {
    try (URLClassLoader loader = createLoaderWithout(artifact)) {
      var properties = new Properties();
      openManager(loader, properties).close();

      properties.setProperty(setting, value);
      assertThatThrownBy(() -> openManager(loader, properties))
          .cause()
          .hasMessageContainingAll(setting, "needs the dependency", artifact);
    }
  }

  private static AutoCloseable openManager(ClassLoader loader, Properties properties)
      throws ReflectiveOperationException {
    Class<?> provider = loader.loadClass(PicketCachingProvider.class.getName());
    return (AutoCloseable)
        provider
            .getMethod("getCacheManager", URI.class, ClassLoader.class, Properties.class)
            .invoke(provider.getConstructor().newInstance(), null, loader, properties);
  }

  private URLClassLoader createLoaderWithout(String artifact) throws IOException {
    var urls = new ArrayList<URL>();
    urls.add(PicketCachingProvider.class.getProtectionDomain().getCodeSource().getLocation());
    try (InputStream in =
        getClass().getResourceAsStream("/dev/picket/production/runtime.classpath")) {
      for (String jar : new String(in.readAllBytes(), UTF_8).split(File.pathSeparator, -1)) {
        if (!jar.contains(artifact)) {
          urls.add(Path.of(jar).toUri().toURL());
        }
      }
    }
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }
}
