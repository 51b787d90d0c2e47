package dev.picket.internal.cql.compat;

import com.datastax.oss.driver.api.core.metadata.EndPoint;
import com.datastax.oss.driver.api.core.ssl.SslEngineFactory;
import java.net.InetSocketAddress;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/**
 * Verifies a node's certificate against the host that was connected to. {@code
 * ProgrammaticSslEngineFactory} uses a reverse DNS lookup, which Scylla's driver 4.18 cannot
 * disable.
 */
public record HostVerifyingEngineFactory(SSLContext tls) implements SslEngineFactory {
  @Override
  public SSLEngine newSslEngine(EndPoint node) {
    var address = (InetSocketAddress) node.resolve();
    SSLEngine engine = tls.createSSLEngine(address.getHostString(), address.getPort());
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    engine.setSSLParameters(parameters);
    return engine;
  }

  @Override
  public void close() {}
}
