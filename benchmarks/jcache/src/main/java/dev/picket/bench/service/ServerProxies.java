package dev.picket.bench.service;

import static java.util.Objects.requireNonNull;

import dev.picket.bench.client.Endpoints;
import dev.picket.bench.client.WorkerEnvironment;
import dev.picket.testkit.FaultProxy;
import dev.picket.testkit.support.Ports;
import java.net.URI;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/** A proxy in front of each server of a deployment. */
final class ServerProxies implements Resource {
  /** The deployment whose instances connect through the proxies. */
  final Deployment deployment;

  private final Map<WorkerEnvironment, FaultProxy> proxies = new EnumMap<>(WorkerEnvironment.class);

  ServerProxies(Deployment direct) {
    Endpoints endpoints = direct.endpoints();
    for (WorkerEnvironment server : direct.provider().servers) {
      String address = endpoints.get(server);
      if (address.contains(",")) {
        close();
        throw new IllegalArgumentException("A proxy needs a single node, but got " + address);
      }
      String hostAndPort =
          server == WorkerEnvironment.REDIS ? URI.create(address).getAuthority() : address;
      FaultProxy proxy = FaultProxy.to(Ports.parseAddress(hostAndPort));
      proxies.put(server, proxy);
      endpoints = endpoints.with(server, address.replace(hostAndPort, proxy.getHostAndPort()));
    }
    deployment = direct.withEndpoints(endpoints);
  }

  void setRoundTripTime(WorkerEnvironment server, Duration roundTripTime) {
    requireNonNull(proxies.get(server)).delay(roundTripTime.dividedBy(2));
  }

  void forEach(Consumer<FaultProxy> action) {
    proxies.values().forEach(action);
  }

  @Override
  public void close() {
    forEach(FaultProxy::close);
  }
}
