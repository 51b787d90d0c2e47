package dev.picket.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.StringReader;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.Properties;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Finds and parses settings files. */
final class SettingsFile {
  private static final int MAX_BYTES = 4 << 20;

  private SettingsFile() {}

  /** Parses the file that {@code uri} names. Returns an empty config if it only names a manager. */
  static Config parseUri(URI uri, ClassLoader loader) {
    URL url;
    try {
      url = resolveUrl(uri, loader);
    } catch (MalformedURLException | IllegalArgumentException e) {
      throw new CacheException("The settings file " + uri + " is not a valid URL", e);
    }
    if (url == null) {
      return ConfigFactory.empty();
    }
    String text = readUtf8(url);
    // HOCON is parsed from the URL, against which its include lines are resolved.
    var options = ConfigParseOptions.defaults().setClassLoader(loader).setAllowMissing(false);
    Config config =
        url.getPath().matches("(?i).*\\.properties")
            ? parseProperties(url, text)
            : ConfigFactory.parseURL(url, options);
    if (!config.root().containsKey(SettingNames.ROOT)) {
      throw new CacheException(
          "The settings file %s has no settings for Picket: put them inside picket { }"
              .formatted(url));
    }
    return config;
  }

  /** Merges every {@code application.conf} on the class path, with precedence for the first. */
  static Config parseApplicationConf(ClassLoader loader) {
    Config config = ConfigFactory.parseResources(loader, "application.conf");
    if (config.root().containsKey(SettingNames.ROOT)) {
      // Rejects a file that is not UTF-8.
      loader.resources("application.conf").forEach(SettingsFile::readUtf8);
    }
    return config;
  }

  private static @Nullable URL resolveUrl(URI uri, ClassLoader loader)
      throws MalformedURLException {
    String scheme = uri.getScheme() == null ? "" : uri.getScheme().toLowerCase(Locale.ROOT);
    String path = uri.getSchemeSpecificPart();
    return switch (scheme) {
      case "classpath" -> requireResource(uri, loader, "is not on the class path");
      case "jar" -> path.endsWith("/") ? null : uri.toURL();
      case "file" -> {
        var file = new File(path);
        yield file.isDirectory() ? null : file.toURI().toURL();
      }
      case "" -> {
        if (!path.matches("(?i).*\\.(conf|json|properties)")) {
          yield null;
        }
        var file = new File(path);
        yield file.isFile()
            ? file.toURI().toURL()
            : requireResource(
                uri, loader, "is not at " + file.getAbsolutePath() + " or on the class path");
      }
      default -> null;
    };
  }

  private static URL requireResource(URI uri, ClassLoader loader, String problem) {
    URL url = loader.getResource(uri.getSchemeSpecificPart().replaceFirst("^/+", ""));
    if (url == null) {
      throw new CacheException("The settings file " + uri + " " + problem);
    }
    return url;
  }

  /** Rejects malformed UTF-8, which Typesafe Config would silently decode to other names. */
  private static String readUtf8(URL url) {
    try {
      var connection = url.openConnection();
      // A cached jar stays open after its application is undeployed.
      connection.setUseCaches(false);
      try (var in = connection.getInputStream()) {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
          throw new CacheException("The settings file " + url + " is larger than 4 MiB");
        }
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      }
    } catch (CharacterCodingException _) {
      throw new CacheException("The settings file " + url + " is not UTF-8: save it as UTF-8");
    } catch (FileNotFoundException | NoSuchFileException e) {
      throw new CacheException("The settings file " + url + " is missing or unreadable", e);
    } catch (IOException e) {
      throw new CacheException("The settings file " + url + " cannot be read: " + e, e);
    }
  }

  private static Config parseProperties(URL url, String text) {
    var properties = new Properties();
    try {
      properties.load(new StringReader(text.replaceFirst("^\uFEFF", "")));
    } catch (IOException | IllegalArgumentException _) {
      throw new CacheException(
          "The settings file " + url + " has an invalid escape: write \\ as \\\\");
    }
    // Trailing spaces are invisible, and would change a value such as the namespace.
    properties.replaceAll((_, value) -> value.toString().stripTrailing());
    return PropertiesSource.of(properties, url.toString());
  }
}
