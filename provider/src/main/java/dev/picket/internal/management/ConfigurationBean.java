package dev.picket.internal.management;

import java.util.function.Supplier;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.management.CacheMXBean;

/** A cache's current configuration, for JMX. */
record ConfigurationBean(Supplier<CompleteConfiguration<?, ?>> current) implements CacheMXBean {
  @Override
  public String getKeyType() {
    return current.get().getKeyType().getName();
  }

  @Override
  public String getValueType() {
    return current.get().getValueType().getName();
  }

  @Override
  public boolean isReadThrough() {
    return current.get().isReadThrough();
  }

  @Override
  public boolean isWriteThrough() {
    return current.get().isWriteThrough();
  }

  @Override
  public boolean isStoreByValue() {
    return current.get().isStoreByValue();
  }

  @Override
  public boolean isStatisticsEnabled() {
    return current.get().isStatisticsEnabled();
  }

  @Override
  public boolean isManagementEnabled() {
    return current.get().isManagementEnabled();
  }
}
