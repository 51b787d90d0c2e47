package dev.picket.spring;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;

import dev.picket.spi.TagAnnotation;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.annotation.CacheAnnotationParser;
import org.springframework.cache.annotation.SpringCacheAnnotationParser;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ObjectUtils;

/**
 * Maps the tag annotations to Spring's operations. An invalidation is an eviction whose key is a
 * list of tags, so Spring evaluates it, and orders it around the method, as it does any eviction.
 */
final class TagOperations {
  /** Identifies these operations: Spring dispatches on their exact class. No cache is opened. */
  private static final String CACHE_NAME = TagOperations.class.getName();

  private TagOperations() {}

  /** Spring's default operation source, which also parses {@link InvalidateTags}. */
  static final class Source extends AnnotationCacheOperationSource {
    private static final long serialVersionUID = 1;

    Source() {
      super(new LinkedHashSet<>(List.of(new SpringCacheAnnotationParser(), Parser.INSTANCE)));
      setPublicMethodsOnly(false);
    }
  }

  private enum Parser implements CacheAnnotationParser {
    INSTANCE;

    @Override
    public boolean isCandidateClass(Class<?> targetClass) {
      return AnnotationUtils.isCandidateClass(targetClass, InvalidateTags.class);
    }

    @Override
    public @Nullable Collection<CacheOperation> parseCacheAnnotations(Class<?> type) {
      return null;
    }

    @Override
    public @Nullable Collection<CacheOperation> parseCacheAnnotations(Method method) {
      List<CacheOperation> operations = new ArrayList<>();
      for (InvalidateTags annotation : findAnnotations(method, InvalidateTags.class)) {
        // Two operations, so that the tags that need no result are invalidated before a commit.
        Arrays.stream(annotation.value())
            .collect(partitioningBy(expression -> expression.contains("#result")))
            .values()
            .stream()
            .filter(expressions -> !expressions.isEmpty())
            .forEach(expressions -> {
              CacheEvictOperation.Builder builder = createBuilder(method, expressions);
              builder.setCondition(annotation.condition());
              builder.setBeforeInvocation(annotation.beforeInvocation());
              operations.add(builder.build());
            });
      }
      return operations.isEmpty() ? null : operations;
    }
  }

  /** Returns an operation whose key is the {@link CacheTags} of {@code method}, or null. */
  static @Nullable CacheOperation parseCacheTags(Method method) {
    List<String> expressions = findEntryExpressions(method);
    return expressions.isEmpty() ? null : createBuilder(method, expressions).build();
  }

  static List<String> findEntryExpressions(Method method) {
    return findAnnotations(method, CacheTags.class).stream()
        .flatMap(annotation -> Arrays.stream(annotation.value()))
        .toList();
  }

  /** As for Spring's annotations, a method's own override those that it inherits. */
  static <A extends Annotation> Set<A> findAnnotations(Method method, Class<A> type) {
    Set<A> declared = AnnotatedElementUtils.getAllMergedAnnotations(method, type);
    return declared.isEmpty()
        ? AnnotatedElementUtils.findAllMergedAnnotations(method, type)
        : declared;
  }

  private static CacheEvictOperation.Builder createBuilder(
      Method method, List<String> expressions) {
    var builder = new CacheEvictOperation.Builder();
    builder.setName(method.toString());
    builder.setCacheName(CACHE_NAME);
    builder.setKey(expressions.stream().collect(joining("), (", "{(", ")}")));
    return builder;
  }

  static boolean isTagOperation(CacheOperation operation) {
    return operation instanceof CacheEvictOperation
        && operation.getCacheNames().contains(CACHE_NAME);
  }

  /** Returns the tags in the {@code key} that Spring has computed for a tag operation. */
  static List<String> toTags(@Nullable Object key, TagAnnotation annotation) {
    List<String> tags = new ArrayList<>();
    for (Object value : toElements(key)) {
      toElements(value).forEach(element -> tags.add(annotation.toTag(element)));
    }
    return tags;
  }

  private static Collection<? extends @Nullable Object> toElements(@Nullable Object value) {
    if (value instanceof Collection<?> elements) {
      return elements;
    }
    return ObjectUtils.isArray(value)
        ? Arrays.asList(ObjectUtils.toObjectArray(value))
        : Collections.<@Nullable Object>singleton(value);
  }
}
