package dev.picket.internal.config;

import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;
import java.util.List;
import javax.cache.CacheException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Creates an {@link SSLContext} from a {@code tls} block. */
final class SslContextFactory {
  private static final String TRUST_STORE = "trust-store";
  private static final String KEY_STORE = "key-store";

  private SslContextFactory() {}

  /** Returns the JVM's default context if the block names no store. */
  static SSLContext createContext(ConfigReader tls) {
    try {
      var trust = loadTrustManagers(tls);
      var keys = loadKeyManagers(tls);
      if (trust == null && keys == null) {
        return SSLContext.getDefault();
      }
      var context = SSLContext.getInstance("TLS");
      context.init(keys, trust, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new CacheException("Cannot set up TLS for " + tls.path() + ": " + e.getMessage(), e);
    }
  }

  /** Returns null. Throws if a store is set, because the user then expects encryption. */
  static @Nullable SSLContext requireNoStores(ConfigReader tls, String remedy) {
    for (String store : List.of(TRUST_STORE, KEY_STORE)) {
      if (tls.getTrimmedString(store) != null) {
        throw tls.createError(store, "is set, but TLS is off: " + remedy);
      }
    }
    return null;
  }

  private static TrustManager @Nullable [] loadTrustManagers(ConfigReader tls)
      throws GeneralSecurityException {
    var store = loadKeyStore(tls, TRUST_STORE);
    if (store == null) {
      return null;
    }
    // Without its password, a PKCS #12 file loads but exposes no certificate.
    for (String alias : Collections.list(store.aliases())) {
      if (store.getCertificate(alias) != null) {
        var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
      }
    }
    throw tls.createError(
        TRUST_STORE, "has no readable certificate: " + getPasswordAdvice(tls, TRUST_STORE));
  }

  private static KeyManager @Nullable [] loadKeyManagers(ConfigReader tls)
      throws GeneralSecurityException {
    var store = loadKeyStore(tls, KEY_STORE);
    if (store == null) {
      return null;
    }
    for (String alias : Collections.list(store.aliases())) {
      if (store.getCertificateChain(alias) != null) {
        var factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, getPassword(tls, KEY_STORE));
        return factory.getKeyManagers();
      }
    }
    throw tls.createError(
        KEY_STORE, "has no readable private key: " + getPasswordAdvice(tls, KEY_STORE));
  }

  private static @Nullable KeyStore loadKeyStore(ConfigReader tls, String key) {
    String name = tls.getTrimmedString(key);
    if (name == null) {
      return null;
    }
    var file = new File(name);
    if (!file.isFile()) {
      throw tls.createError(key, "names a file that does not exist: " + file.getAbsolutePath());
    }
    try {
      return KeyStore.getInstance(file, getPassword(tls, key));
    } catch (IOException | GeneralSecurityException e) {
      throw tls.createError(
          key,
          "cannot be read as a PKCS #12 or JKS file (%s): %s"
              .formatted(e.getMessage(), getPasswordAdvice(tls, key)));
    }
  }

  private static char @Nullable [] getPassword(ConfigReader tls, String store) {
    String password = tls.getString(store + "-password");
    return password == null ? null : password.toCharArray();
  }

  private static String getPasswordAdvice(ConfigReader tls, String store) {
    return "check the file and " + tls.describeSetting(store + "-password");
  }
}
