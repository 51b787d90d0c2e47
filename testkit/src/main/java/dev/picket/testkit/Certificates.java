package dev.picket.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * The self-signed certificates of every TLS server and client in this JVM, made by {@code keytool}
 * at first use. The server's names 127.0.0.1 to 127.0.0.3, and not {@code localhost}, so that a
 * test can see a client refuse a wrong host name.
 */
public final class Certificates {
  /** The password of every store. */
  public static final String PASSWORD = "picket-test-store";

  private static @Nullable Certificates shared;

  private final Path directory = ProcessReaper.createTempDirectory("tls");

  private Certificates() throws IOException, InterruptedException, GeneralSecurityException {
    KeyStore server = generateKeyPair("server", "ip:127.0.0.1,ip:127.0.0.2,ip:127.0.0.3");
    KeyStore client = generateKeyPair("client", "dns:client.test");

    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry("server", server.getCertificate("server"));
    trusted.setCertificateEntry("client", client.getCertificate("client"));
    try (var out = Files.newOutputStream(getTrustStore())) {
      trusted.store(out, PASSWORD.toCharArray());
    }

    String serverPem = encodePem("CERTIFICATE", server.getCertificate("server").getEncoded());
    String clientPem = encodePem("CERTIFICATE", client.getCertificate("client").getEncoded());
    String keyPem =
        encodePem("PRIVATE KEY", server.getKey("server", PASSWORD.toCharArray()).getEncoded());
    UncheckedIo.writeFile(getServerPem(), serverPem + keyPem);
    UncheckedIo.writeFile(getTrustedPem(), serverPem + clientPem);
  }

  public static synchronized Certificates shared() {
    if (shared == null) {
      shared = UncheckedIo.get(Certificates::new);
    }
    return shared;
  }

  /** A PKCS12 store that trusts the servers, and the client certificate. */
  public Path getTrustStore() {
    return directory.resolve("trust.p12");
  }

  /** A PKCS12 store with the client's key, for mutual TLS. */
  public Path getClientKeyStore() {
    return directory.resolve("client.p12");
  }

  /** Trusts the servers, and presents the client certificate when asked. */
  public SSLContext createClientContext() {
    return UncheckedIo.get(() -> {
      var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(loadKeyStore(getClientKeyStore()), PASSWORD.toCharArray());
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(loadKeyStore(getTrustStore()));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return context;
    });
  }

  Path getServerKeyStore() {
    return directory.resolve("server.p12");
  }

  /** The server's certificate and key. */
  Path getServerPem() {
    return directory.resolve("server.pem");
  }

  Path getTrustedPem() {
    return directory.resolve("trusted.pem");
  }

  private KeyStore generateKeyPair(String alias, String subjectAltNames)
      throws IOException, InterruptedException, GeneralSecurityException {
    String arguments =
        "-genkeypair -keyalg EC -validity 30 -storetype PKCS12 -J-XX:TieredStopAtLevel=1"
            + " -keystore %1$s.p12 -alias %1$s -dname CN=picket-test-%1$s".formatted(alias)
            + " -ext san=%s -storepass %s".formatted(subjectAltNames, PASSWORD);
    var command = new ProcessBuilder(arguments.split(" ", -1));
    command.command().addFirst(UncheckedIo.getJdkToolPath("keytool"));
    Process keytool = command.directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.waitFor() != 0) {
      throw new IllegalStateException("keytool failed: " + output);
    }
    return loadKeyStore(directory.resolve(alias + ".p12"));
  }

  private static KeyStore loadKeyStore(Path store) throws IOException, GeneralSecurityException {
    return KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
  }

  private static String encodePem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(label, body);
  }
}
