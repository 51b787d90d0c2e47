package dev.picket.quarkus.hibernate.deployment;

import dev.picket.quarkus.hibernate.RegionFactoryRecorder;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.hibernate.orm.deployment.PersistenceUnitDescriptorBuildItem;
import io.quarkus.hibernate.orm.deployment.integration.HibernateOrmIntegrationRuntimeConfiguredBuildItem;
import java.util.List;

/**
 * Installs Picket's region factory in each non-reactive persistence unit, since its calls can
 * block.
 */
class RegionFactoryProcessor {
  private static final String FEATURE = "picket-hibernate";

  @BuildStep
  FeatureBuildItem registerFeature() {
    return new FeatureBuildItem(FEATURE);
  }

  @BuildStep
  @Record(ExecutionTime.RUNTIME_INIT)
  List<HibernateOrmIntegrationRuntimeConfiguredBuildItem> registerRegionFactories(
      RegionFactoryRecorder recorder, List<PersistenceUnitDescriptorBuildItem> units) {
    return units.stream()
        .filter(unit -> !unit.isReactive())
        .map(PersistenceUnitDescriptorBuildItem::getPersistenceUnitName)
        .map(unit ->
            new HibernateOrmIntegrationRuntimeConfiguredBuildItem(FEATURE, unit)
                .setInitListener(recorder.createListener(unit)))
        .toList();
  }
}
