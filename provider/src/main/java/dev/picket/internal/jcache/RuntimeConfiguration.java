package dev.picket.internal.jcache;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.management.MBeanRegistration;
import dev.picket.internal.management.StatisticsBean;
import java.net.URI;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;

/** The configuration of an open cache. It applies changes to the listeners and the MBeans. */
final class RuntimeConfiguration<K, V> implements AutoCloseable {
  final StatisticsBean statisticsBean;

  private final MutableConfiguration<K, V> current;
  private final EventDispatcher events;
  private final MBeanRegistration configurationMBean;
  private final MBeanRegistration statisticsMBean;
  private boolean closed;

  RuntimeConfiguration(
      URI managerUri, MutableConfiguration<K, V> initial, CacheComponents components) {
    current = initial;
    events = components.events;
    statisticsBean =
        new StatisticsBean(components.spec.statistics(), components.store, initial.getKeyType());
    String name = components.spec.name();
    configurationMBean = MBeanRegistration.ofConfiguration(managerUri, name, this::copy);
    statisticsMBean = MBeanRegistration.ofStatistics(managerUri, name, statisticsBean);
  }

  synchronized MutableConfiguration<K, V> copy() {
    return new MutableConfiguration<>(current);
  }

  /** Registers the listeners and the configuration MBean of the initial configuration. */
  synchronized void start(Cache<K, V> source) {
    current
        .getCacheEntryListenerConfigurations()
        .forEach(listener -> events.register(listener, source));
    setManagementEnabled(current.isManagementEnabled());
  }

  synchronized void setManagementEnabled(boolean enabled) {
    current.setManagementEnabled(enabled);
    configurationMBean.setRegistered(enabled && !closed);
  }

  synchronized void setStatisticsEnabled(boolean enabled) {
    current.setStatisticsEnabled(enabled);
    statisticsMBean.setRegistered(enabled && !closed);
  }

  synchronized void addListener(
      CacheEntryListenerConfiguration<K, V> listener, Cache<K, V> source) {
    current.addCacheEntryListenerConfiguration(requireNonNull(listener, "listener"));
    try {
      events.register(listener, source);
    } catch (RuntimeException e) {
      current.removeCacheEntryListenerConfiguration(listener);
      throw e;
    }
  }

  synchronized void removeListener(CacheEntryListenerConfiguration<K, V> listener) {
    current.removeCacheEntryListenerConfiguration(requireNonNull(listener, "listener"));
    events.deregister(listener);
  }

  @Override
  public synchronized void close() {
    closed = true;
    configurationMBean.setRegistered(false);
    statisticsMBean.setRegistered(false);
  }
}
