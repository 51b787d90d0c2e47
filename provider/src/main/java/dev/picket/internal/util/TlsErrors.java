package dev.picket.internal.util;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;

/** Distinguishes a TLS rejection, which is a configuration error, from a connection failure. */
public final class TlsErrors {
  private static final int PROBE_TIMEOUT_MILLIS = 1000;
  private static final int MAX_PROBE_ATTEMPTS = 3;

  // SSLHandshakeException alone is not sufficient: a proxy without a backend causes it too.
  private static final Pattern REJECTION =
      Pattern.compile(
          "Received fatal alert|unrecognized SSL message|not an SSL/TLS record|plaintext conn");

  private TlsErrors() {}

  /** Whether {@code failure} shows that one peer rejected the other's certificate or protocol. */
  public static boolean isRejection(Throwable failure) {
    return Throwables.hasCause(failure, CertificateException.class)
        || Throwables.getCauses(failure).stream()
            .filter(SSLException.class::isInstance)
            .anyMatch(cause -> REJECTION.matcher(Throwables.getMessage(cause)).find());
  }

  /**
   * Performs a handshake, sends no data, and returns the rejection if there is one. A TLS 1.3
   * server rejects a client certificate after the client has started to send, so a client library
   * often reports a broken pipe instead of the alert.
   */
  public static Optional<IOException> probeRejection(SSLContext tls, String host, int port) {
    for (int attempt = 0; attempt < MAX_PROBE_ATTEMPTS; attempt++) {
      try (Socket socket = tls.getSocketFactory().createSocket()) {
        socket.connect(new InetSocketAddress(host, port), PROBE_TIMEOUT_MILLIS);
        socket.setSoTimeout(PROBE_TIMEOUT_MILLIS);
        var _ = socket.getInputStream().read();
      } catch (SocketTimeoutException _) {
        break;
      } catch (IOException e) {
        // Otherwise retried: the connection reset can also precede the handshake's last write.
        if (isRejection(e)) {
          return Optional.of(e);
        }
      }
    }
    return Optional.empty();
  }
}
