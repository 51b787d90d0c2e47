package dev.picket.production;

import dev.picket.testkit.Certificates;
import java.nio.file.Path;
import java.util.Properties;

/** Adds the TLS stores of a server, {@code redis} or {@code scylla}, to settings. */
final class TlsStoreSettings {
  private TlsStoreSettings() {}

  static Properties withTrustStore(String server, Properties settings) {
    return withStore(settings, server + ".tls.trust-store", Certificates.shared().getTrustStore());
  }

  /** Trusts one certificate, which is not the server's. */
  static Properties withWrongTrustStore(String server, Properties settings) {
    return withStore(
        settings, server + ".tls.trust-store", Certificates.shared().getClientKeyStore());
  }

  static Properties withMutualTls(String server, Properties settings) {
    return withStore(
        withTrustStore(server, settings),
        server + ".tls.key-store",
        Certificates.shared().getClientKeyStore());
  }

  private static Properties withStore(Properties settings, String store, Path file) {
    return DeploymentFixture.withSettings(
        settings, store + "=" + file, store + "-password=" + Certificates.PASSWORD);
  }
}
