package dev.picket.quarkus.deployment;

import dev.picket.quarkus.CacheTags;
import dev.picket.quarkus.CacheTagsInterceptor;
import dev.picket.quarkus.InvalidateTags;
import dev.picket.quarkus.InvalidateTagsInterceptor;
import dev.picket.quarkus.MethodTags;
import dev.picket.quarkus.PicketRecorder;
import dev.picket.quarkus.QuarkusTags;
import dev.picket.spi.TagAnnotation;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.arc.deployment.ValidationPhaseBuildItem.ValidationErrorBuildItem;
import io.quarkus.cache.CacheResult;
import io.quarkus.cache.runtime.CacheBuildConfig;
import io.quarkus.cache.runtime.CacheResultInterceptor;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.smallrye.mutiny.Multi;
import jakarta.annotation.Priority;
import jakarta.interceptor.Interceptor;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.JandexReflection;
import org.jboss.jandex.MethodInfo;

/** Adds the tag annotations, and fails the build if one is invalid or would have no effect. */
class TagProcessor {
  private static final String REST_CLIENT_ANNOTATION =
      "org.eclipse.microprofile.rest.client.inject.RegisterRestClient";

  @BuildStep
  AdditionalBeanBuildItem addInterceptors() {
    return new AdditionalBeanBuildItem(
        CacheTags.class,
        InvalidateTags.class,
        CacheTagsInterceptor.class,
        InvalidateTagsInterceptor.class,
        QuarkusTags.class);
  }

  /** Quarkus's three interceptors have consecutive priorities, with none free for the tags. */
  @BuildStep
  AnnotationsTransformerBuildItem moveResultInterceptor() {
    return new AnnotationsTransformerBuildItem(
        AnnotationTransformation.forClasses()
            .whenClass(CacheResultInterceptor.class)
            .transform(context -> {
              context.remove(
                  annotation -> annotation.name().toString().equals(Priority.class.getName()));
              context.add(
                  AnnotationInstance.builder(Priority.class)
                      .value(CacheTagsInterceptor.PRIORITY + 1)
                      .build());
            }));
  }

  @BuildStep
  void validateAnnotations(
      CombinedIndexBuildItem combinedIndex,
      CacheBuildConfig config,
      BuildProducer<ValidationErrorBuildItem> errors) {
    IndexView index = combinedIndex.getIndex();
    for (Class<? extends Annotation> type : List.of(CacheTags.class, InvalidateTags.class)) {
      for (AnnotationInstance annotation : index.getAnnotations(type)) {
        try {
          validateTarget(type, annotation.target(), config);
        } catch (IllegalArgumentException | ReflectiveOperationException e) {
          errors.produce(new ValidationErrorBuildItem(e));
        }
      }
    }
  }

  private static void validateTarget(
      Class<? extends Annotation> type, AnnotationTarget target, CacheBuildConfig config)
      throws ReflectiveOperationException {
    if (target instanceof ClassInfo annotated) {
      if (annotated.hasDeclaredAnnotation(Interceptor.class)) {
        return;
      }
      throw new IllegalArgumentException(
          "@%s is on the class %s. Put it on a method".formatted(type.getSimpleName(), annotated));
    }
    MethodInfo info = target.asMethod();
    Method method = loadMethod(info);
    var annotation = new TagAnnotation(type, method);
    var _ = MethodTags.parse(method);
    if (Modifier.isPrivate(method.getModifiers())
        || (info.isAbstract()
            && !info.declaringClass().hasDeclaredAnnotation(REST_CLIENT_ANNOTATION))) {
      throw annotation.createError("has no effect on a private or abstract method");
    }
    if (type == CacheTags.class) {
      checkResultIsCached(annotation, method, config);
    }
  }

  private static void checkResultIsCached(
      TagAnnotation annotation, Method method, CacheBuildConfig config) {
    if (!(method.getAnnotation(CacheResult.class) instanceof CacheResult result)) {
      throw annotation.createError("has no effect, since the method has no @CacheResult");
    }
    if (Multi.class.isAssignableFrom(method.getReturnType())) {
      throw annotation.createError("has no effect, since Quarkus does not cache a Multi");
    }
    if (!PicketRecorder.isPicketCache(config, result.cacheName())) {
      throw annotation.createError(
          "has no effect, since the cache '%1$s' has another type. Set quarkus.cache.\"%1$s\".type=picket"
              .formatted(result.cacheName()));
    }
  }

  private static Method loadMethod(MethodInfo info) throws ReflectiveOperationException {
    return JandexReflection.loadClass(info.declaringClass())
        .getDeclaredMethod(
            info.name(),
            info.parameterTypes().stream()
                .map(JandexReflection::loadRawType)
                .toArray(Class<?>[]::new));
  }
}
