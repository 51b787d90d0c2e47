package dev.picket;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.picket.internal.cluster.lock.TokenRowWriter;
import dev.picket.internal.row.EntryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Packages depend only on lower layers, and each library is used by one package. */
class ArchitectureTest {
  private static final String INTERNAL = "dev.picket.internal.";

  private static final JavaClasses PROVIDER =
      new ClassFileImporter()
          .importUrl(PicketCache.class.getProtectionDomain().getCodeSource().getLocation());

  /** From the top. The packages of one layer do not depend on each other. */
  private static final List<String> LAYERS =
      List.of(
          "jcache",
          "management namespace",
          "read tag",
          "write",
          "event expiry",
          "store.local store.shared",
          "cluster.recovery cluster.rows",
          "cluster.lock",
          "cluster",
          "store cql redis",
          "metadata stats row cql.compat",
          "key",
          "key.bytecode",
          "key.encoder",
          "copy",
          "json",
          "serial",
          "memory config",
          "util");

  @Test
  void packagesDependOnlyOnLowerLayers() {
    List<String> visited = new ArrayList<>();
    for (String layer : LAYERS) {
      List<String> packages = Stream.of(layer.split(" ")).map(INTERNAL::concat).toList();
      visited.addAll(packages);
      for (String name : packages) {
        String[] forbidden =
            visited.stream().filter(other -> !other.equals(name)).toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage(name)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(forbidden)
            .check(PROVIDER);
      }
    }
    noClasses()
        .that()
        .resideInAPackage(INTERNAL + ".")
        .should()
        .resideOutsideOfPackages(visited.toArray(String[]::new))
        .check(PROVIDER);
    slices().matching(INTERNAL + "(**)").should().beFreeOfCycles().check(PROVIDER);
  }

  @ParameterizedTest
  @CsvSource({
    "redis.clients.., redis",
    "com.datastax.., cql..",
    "com.datastax.oss.driver.internal.., cql.compat",
    "com.github.benmanes.., memory",
    "tools.jackson.., json",
    "net.jpountz.., copy",
    "dev.picket.internal.store.local, jcache",
    "dev.picket.internal.store.shared, namespace",
    "dev.picket.internal.namespace, jcache"
  })
  void onlyOnePackageDependsOn(String dependency, String dependent) {
    noClasses()
        .that()
        .resideOutsideOfPackages(INTERNAL + dependent, dependency)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(dependency)
        .check(PROVIDER);
  }

  @Test
  void onlyRowWriterWritesRowsWithTokens() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(TokenRowWriter.class)
        .should()
        .callMethodWhere(
            target(owner(assignableTo(EntryStore.class)))
                .and(target(nameMatching("writeRows|clearCache"))))
        .check(PROVIDER);
  }
}
