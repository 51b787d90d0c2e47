package dev.picket.internal.cql;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.metadata.NodeStateListener;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.picket.internal.config.ScyllaSettings;
import dev.picket.internal.config.ServerAddress;
import dev.picket.internal.cql.compat.HostVerifyingEngineFactory;
import dev.picket.internal.cql.compat.UncachedSessionBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;

/** Opens driver sessions. The user's settings override Picket's, which override the driver's. */
final class SessionFactory {
  private static final String CONFIG_ROOT = "datastax-java-driver";

  private SessionFactory() {}

  static CqlSession openSession(ScyllaSettings settings, NodeStateListener listener) {
    CqlSessionBuilder builder =
        new UncachedSessionBuilder(mergeConfig(settings)).addNodeStateListener(listener);
    settings.contactPoints().forEach(address -> builder.addContactPoints(resolveHost(address)));
    if (settings.localDatacenter() instanceof String datacenter) {
      builder.withLocalDatacenter(datacenter);
    }
    if (settings.username() instanceof String username
        && settings.password() instanceof String password) {
      builder.withAuthCredentials(username, password);
    }
    if (settings.tls() instanceof SSLContext tls) {
      builder.withSslEngineFactory(new HostVerifyingEngineFactory(tls));
    }
    return builder.build();
  }

  private static Config mergeConfig(ScyllaSettings settings) {
    var keyspaceFilter =
        Map.of("advanced.metadata.schema.refreshed-keyspaces", List.of(settings.keyspace()));
    Config driverDefaults = ConfigFactory.parseResources(CqlSession.class, "/reference.conf");
    // Resolved last, so that substitutions in driverDefaults use the overridden values.
    return settings
        .driver()
        .withFallback(ConfigFactory.parseMap(keyspaceFilter))
        .withFallback(ConfigFactory.parseResources(SessionFactory.class, "driver.conf"))
        .atPath(CONFIG_ROOT)
        .withFallback(driverDefaults.withOnlyPath(CONFIG_ROOT))
        .resolve()
        .getConfig(CONFIG_ROOT);
  }

  /** A host name may resolve to several nodes. An unknown one fails later, as an outage. */
  private static List<InetSocketAddress> resolveHost(ServerAddress address) {
    try {
      return Arrays.stream(InetAddress.getAllByName(address.host()))
          .map(host -> new InetSocketAddress(host, address.port()))
          .toList();
    } catch (UnknownHostException _) {
      return List.of(InetSocketAddress.createUnresolved(address.host(), address.port()));
    }
  }
}
