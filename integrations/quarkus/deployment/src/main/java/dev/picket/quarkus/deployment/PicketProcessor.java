package dev.picket.quarkus.deployment;

import dev.picket.quarkus.InvalidateAllInterceptor;
import dev.picket.quarkus.InvalidateInterceptor;
import dev.picket.quarkus.PicketRecorder;
import dev.picket.quarkus.PicketRecorder.StartReason;
import dev.picket.quarkus.TransactionObserver;
import io.quarkus.arc.BeanDestroyer;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.cache.CacheResult;
import io.quarkus.cache.deployment.CacheManagerInfoBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.LiveReloadBuildItem;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import io.quarkus.deployment.pkg.builditem.UberJarMergedResourceBuildItem;
import io.quarkus.runtime.metrics.MetricsFactory;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javax.cache.CacheManager;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.IndexView;

/** Adds the cache type {@code picket}, and a bean for its {@link CacheManager}. */
class PicketProcessor {
  @BuildStep
  FeatureBuildItem addFeature() {
    return new FeatureBuildItem("picket");
  }

  @BuildStep
  AdditionalBeanBuildItem addInterceptors() {
    return new AdditionalBeanBuildItem(InvalidateInterceptor.class, InvalidateAllInterceptor.class);
  }

  @BuildStep
  void addTransactionSource(
      Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
    if (capabilities.isPresent(Capability.TRANSACTIONS)) {
      beans.produce(AdditionalBeanBuildItem.unremovableOf(TransactionObserver.class));
    }
  }

  /** By name, since these classes load only where their extension is present. */
  @BuildStep
  void addMonitoringBeans(
      Capabilities capabilities,
      Optional<MetricsCapabilityBuildItem> metrics,
      BuildProducer<AdditionalBeanBuildItem> beans) {
    if (capabilities.isPresent(Capability.SMALLRYE_HEALTH)) {
      beans.produce(AdditionalBeanBuildItem.unremovableOf("dev.picket.quarkus.PicketHealthCheck"));
    }
    if (capabilities.isPresent(Capability.OPENTELEMETRY_TRACER)) {
      beans.produce(AdditionalBeanBuildItem.unremovableOf("dev.picket.quarkus.TracingBinding"));
    }
    if (metrics.isPresent() && metrics.get().metricsSupported(MetricsFactory.MICROMETER)) {
      beans.produce(AdditionalBeanBuildItem.unremovableOf("dev.picket.quarkus.MetricsBinding"));
    }
  }

  /** Picket and the CQL driver each have a {@code reference.conf}, which an uber-jar must merge. */
  @BuildStep
  UberJarMergedResourceBuildItem mergeReferenceConfigs() {
    return new UberJarMergedResourceBuildItem("reference.conf");
  }

  @BuildStep
  @Record(ExecutionTime.RUNTIME_INIT)
  CacheManagerInfoBuildItem addManagerInfo(PicketRecorder recorder, LiveReloadBuildItem reload) {
    return new CacheManagerInfoBuildItem(
        recorder.createManagerInfo(
            reload.isLiveReload() ? StartReason.RELOAD : StartReason.LAUNCH));
  }

  @BuildStep
  @Record(ExecutionTime.RUNTIME_INIT)
  SyntheticBeanBuildItem addManagerBean(PicketRecorder recorder, CombinedIndexBuildItem index) {
    return SyntheticBeanBuildItem.configure(CacheManager.class)
        .scope(Singleton.class)
        .supplier(recorder.createManagerSupplier(findLockTimeouts(index.getIndex())))
        .destroyer(BeanDestroyer.AutoCloseableDestroyer.class)
        .unremovable()
        .setRuntimeInit()
        .done();
  }

  /**
   * Each cache's shortest {@code lockTimeout}. Quarkus cannot time out a caller that is blocked
   * inside the cache, so it becomes the cache's {@code load-wait}.
   */
  private static Map<String, Long> findLockTimeouts(IndexView index) {
    Map<String, Long> millisByCache = new HashMap<>();
    for (AnnotationInstance annotation : index.getAnnotations(CacheResult.class)) {
      if (annotation.value("lockTimeout") instanceof AnnotationValue timeout
          && timeout.asLong() > 0) {
        millisByCache.merge(annotation.value("cacheName").asString(), timeout.asLong(), Math::min);
      }
    }
    return millisByCache;
  }
}
