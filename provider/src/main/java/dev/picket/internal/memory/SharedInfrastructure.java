package dev.picket.internal.memory;

import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Objects that a value may reference but does not own. Evicting the value frees none of them, and
 * each can reach most of the heap, so they are not weighed.
 */
final class SharedInfrastructure {
  /** Classes, interfaces and class annotations. Each also matches its subtypes. */
  private static final Set<String> TYPE_NAMES =
      Set.of(
          "com.fasterxml.jackson.core.TreeCodec",
          "com.github.benmanes.caffeine.cache.Cache",
          "com.google.protobuf.Descriptors$GenericDescriptor",
          "io.micrometer.core.instrument.Meter",
          "io.micrometer.core.instrument.MeterRegistry",
          "io.quarkus.arc.ClientProxy",
          "jakarta.enterprise.context.ApplicationScoped",
          "jakarta.enterprise.inject.spi.BeanManager",
          "jakarta.inject.Singleton",
          "jakarta.persistence.EntityManager",
          "jakarta.persistence.EntityManagerFactory",
          "jakarta.persistence.metamodel.Metamodel",
          "jakarta.persistence.metamodel.Type",
          "jakarta.servlet.ServletContext",
          "java.lang.ClassLoader",
          "java.lang.Module",
          "java.lang.System$Logger",
          "java.lang.Thread",
          "java.lang.ThreadGroup",
          "java.lang.invoke.MethodHandle",
          "java.lang.invoke.VarHandle",
          "java.lang.ref.Cleaner",
          "java.lang.ref.Cleaner$Cleanable",
          "java.lang.ref.ReferenceQueue",
          "java.lang.reflect.AnnotatedElement",
          "java.net.Socket",
          "java.net.URLStreamHandler",
          "java.net.http.HttpClient",
          "java.nio.channels.Channel",
          "java.nio.channels.Selector",
          "java.nio.charset.Charset",
          "java.nio.file.FileSystem",
          "java.security.Provider",
          "java.sql.Connection",
          "java.util.TimeZone",
          "java.util.Timer",
          "java.util.concurrent.Executor",
          "java.util.logging.Logger",
          "javax.cache.Cache",
          "javax.cache.CacheManager",
          "javax.sql.CommonDataSource",
          "jdk.internal.ref.Cleaner",
          "org.apache.commons.logging.Log",
          "org.apache.logging.log4j.Logger",
          "org.hibernate.SharedSessionContract",
          "org.hibernate.engine.spi.PersistenceContext",
          "org.hibernate.metamodel.mapping.ModelPart",
          "org.hibernate.persister.collection.CollectionPersister",
          "org.hibernate.service.Service",
          "org.hibernate.type.Type",
          "org.jboss.logging.BasicLogger",
          "org.slf4j.Logger",
          "org.springframework.aop.SpringProxy",
          "org.springframework.beans.factory.BeanFactory",
          "org.springframework.stereotype.Component",
          "org.springframework.stereotype.Repository",
          "org.springframework.stereotype.Service",
          "sun.util.calendar.CalendarSystem",
          "sun.util.locale.provider.LocaleProviderAdapter",
          "tools.jackson.core.TreeCodec");

  private SharedInfrastructure() {}

  /** Whether {@code field} links its object to others that the object does not own. */
  static boolean includesField(Field field) {
    // Hibernate's bytecode enhancement links all the entities of a session through such fields.
    return field.getDeclaringClass() == Reference.class
        || (field.getName().startsWith("$$_hibernate_")
            && field.getName().endsWith("ManagedEntity"));
  }

  static boolean includesType(Class<?> type) {
    return TYPE_NAMES.contains(type.getName())
        || Arrays.stream(type.getDeclaredAnnotations())
            .anyMatch(annotation -> TYPE_NAMES.contains(annotation.annotationType().getName()))
        || Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
            .anyMatch(SharedInfrastructure::includesType);
  }
}
