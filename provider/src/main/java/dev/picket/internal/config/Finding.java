package dev.picket.internal.config;

import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Throwables;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * The result of one check of a server.
 *
 * @param server the server's product and address; like the other texts, it has no password
 * @param advice what to change; null if the severity is {@code OK}
 */
public record Finding(
    Severity severity, String server, String check, String detail, @Nullable String advice) {
  private static final int ROUND_TRIP_COUNT = 20;
  private static final Duration MAX_MEDIAN_ROUND_TRIP = Duration.ofMillis(10);
  private static final Duration MIN_CERTIFICATE_VALIDITY = Duration.ofDays(30);
  private static final int HANDSHAKE_TIMEOUT_MILLIS = 2000;

  /** How much a finding matters. */
  public enum Severity {
    OK,
    /** The server does not permit the check. */
    UNKNOWN,
    /** Picket works, with a risk to availability, speed or confidentiality. */
    WARNING,
    ERROR
  }

  /** Collects the findings of {@code server}, and has the checks that apply to any server. */
  public record Recorder(String server, List<Finding> findings) {
    public void addOk(String check, String detail) {
      findings.add(new Finding(Severity.OK, server, check, detail, null));
    }

    public void add(Severity severity, String check, String detail, String advice) {
      findings.add(
          new Finding(severity, server, check, detail, severity == Severity.OK ? null : advice));
    }

    /** Times {@code request}, which makes one round trip. */
    public void checkRoundTrips(Runnable request) {
      List<Duration> times = new ArrayList<>();
      for (int i = 0; i < ROUND_TRIP_COUNT; i++) {
        long start = System.nanoTime();
        request.run();
        times.add(Duration.ofNanos(System.nanoTime() - start));
      }
      Duration median = Lists.getMedian(times);
      add(
          median.compareTo(MAX_MEDIAN_ROUND_TRIP) > 0 ? Severity.WARNING : Severity.OK,
          "round trip",
          String.format(
              Locale.ROOT,
              "median %.2f ms, maximum %.2f ms",
              median.toNanos() / 1e6,
              Collections.max(times).toNanos() / 1e6),
          "Run the instances near this server: a write takes two or three round trips");
    }

    /**
     * Reports the protocol and the certificate's expiry of a server that has accepted a connection.
     *
     * @param tls null if the connection is unencrypted, for which {@code advice} is given
     */
    public void checkTls(@Nullable SSLContext tls, InetSocketAddress address, String advice) {
      if (tls == null) {
        if (!address.isUnresolved() && address.getAddress().isLoopbackAddress()) {
          addOk("TLS", "off, on a loopback address");
        } else {
          add(Severity.WARNING, "TLS", "off, so passwords and values are sent unencrypted", advice);
        }
        return;
      }
      try (var socket = (SSLSocket) tls.getSocketFactory().createSocket()) {
        socket.connect(address, HANDSHAKE_TIMEOUT_MILLIS);
        socket.setSoTimeout(HANDSHAKE_TIMEOUT_MILLIS);
        socket.startHandshake();
        var certificate = (X509Certificate) socket.getSession().getPeerCertificates()[0];
        Instant expiry = certificate.getNotAfter().toInstant();
        add(
            expiry.isBefore(Instant.now().plus(MIN_CERTIFICATE_VALIDITY))
                ? Severity.WARNING
                : Severity.OK,
            "TLS",
            "%s, certificate valid until %s".formatted(socket.getSession().getProtocol(), expiry),
            "Renew the server's certificate");
      } catch (IOException e) {
        add(
            Severity.UNKNOWN,
            "TLS",
            "on, but a second handshake failed: " + Throwables.describeFailure(e),
            "Check the certificate's expiry on the server");
      }
    }
  }
}
