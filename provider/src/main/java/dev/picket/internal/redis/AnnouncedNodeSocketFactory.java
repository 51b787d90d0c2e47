package dev.picket.internal.redis;

import dev.picket.internal.util.TlsErrors;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.IOUtils;

/**
 * Opens TLS sockets to a node that a cluster or a sentinel announces by IP address. Its certificate
 * must name that address or one of the URL's host names.
 */
final class AnnouncedNodeSocketFactory extends DefaultJedisSocketFactory {
  private final List<SNIHostName> urlHostNames;

  private AnnouncedNodeSocketFactory(
      HostAndPort address, JedisClientConfig config, List<SNIHostName> urlHostNames) {
    super(address, config);
    this.urlHostNames = urlHostNames;
  }

  /** Returns Jedis's own factory unless {@code address} is such a node. */
  static JedisSocketFactory create(
      HostAndPort address, JedisClientConfig config, List<HostAndPort> configuredNodes) {
    List<SNIHostName> names =
        config.isSsl() && isIpAddress(address.getHost()) && !configuredNodes.contains(address)
            ? findHostNames(configuredNodes)
            : List.of();
    return names.isEmpty()
        ? new DefaultJedisSocketFactory(address, config)
        : new AnnouncedNodeSocketFactory(address, config, names);
  }

  private static List<SNIHostName> findHostNames(List<HostAndPort> nodes) {
    List<SNIHostName> names = new ArrayList<>();
    for (HostAndPort node : nodes) {
      try {
        if (!isIpAddress(node.getHost())) {
          names.add(new SNIHostName(node.getHost().replaceFirst("\\.$", "")));
        }
      } catch (IllegalArgumentException _) {
        // The JDK matches no certificate against such a name, for example one with an underscore.
      }
    }
    return names.stream().distinct().toList();
  }

  private static boolean isIpAddress(String host) {
    try {
      var _ = InetAddress.ofLiteral(host);
      return true;
    } catch (IllegalArgumentException _) {
      return false;
    }
  }

  /** The JDK verifies the certificate against the SNI name, and then against the IP address. */
  @Override
  public Socket createSocket() {
    for (int i = 0; ; i++) {
      var socket = (SSLSocket) super.createSocket();
      try {
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setServerNames(List.of(urlHostNames.get(i)));
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
      } catch (IOException e) {
        IOUtils.closeQuietly(socket);
        if (i == urlHostNames.size() - 1 || !TlsErrors.isRejection(e)) {
          throw new JedisConnectionException(
              "The TLS handshake with %s, as %s, failed"
                  .formatted(getHostAndPort(), urlHostNames.get(i).getAsciiName()),
              e);
        }
      }
    }
  }
}
