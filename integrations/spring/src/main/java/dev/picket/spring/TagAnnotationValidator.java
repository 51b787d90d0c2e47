package dev.picket.spring;

import static java.util.Objects.requireNonNullElse;

import dev.picket.spi.TagAnnotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.Operator;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.StringLiteral;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;

/** Fails the start-up if a bean has a tag annotation that is invalid or would have no effect. */
final class TagAnnotationValidator implements SmartInitializingSingleton {
  /** When Spring evaluates the expressions, which determines whether {@code #result} exists. */
  private enum Phase {
    BEFORE_METHOD,
    AFTER_METHOD
  }

  private final ConfigurableListableBeanFactory beans;

  TagAnnotationValidator(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public void afterSingletonsInstantiated() {
    Arrays.stream(beans.getBeanNamesForType(Object.class, true, false))
        .flatMap(this::findBeanClass)
        .distinct()
        .filter(TagAnnotationValidator::isApplicationClass)
        .forEach(type -> findTaggedMethods(type).forEach(method -> validateMethod(method, type)));
  }

  private Stream<Class<?>> findBeanClass(String name) {
    try {
      Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
      return type == null ? Stream.empty() : Stream.of(ClassUtils.getUserClass(type));
    } catch (RuntimeException | LinkageError _) {
      // The type of a lazy bean may be unresolvable, which is an error only once it is used.
      return Stream.empty();
    }
  }

  private static boolean isApplicationClass(Class<?> type) {
    return AnnotationUtils.isCandidateClass(type, CacheTags.class)
        && !type.getName().startsWith("org.springframework.");
  }

  private static Set<Method> findTaggedMethods(Class<?> type) {
    try {
      return MethodIntrospector.selectMethods(type, TagAnnotationValidator::hasTagAnnotation);
    } catch (IllegalStateException | LinkageError _) {
      // A signature names an absent optional dependency, so no proxy of type can exist either.
      return Set.of();
    }
  }

  private static boolean hasTagAnnotation(Method method) {
    return AnnotatedElementUtils.hasAnnotation(method, CacheTags.class)
        || AnnotatedElementUtils.hasAnnotation(method, InvalidateTags.class);
  }

  private void validateMethod(Method method, Class<?> type) {
    if (AnnotatedElementUtils.hasAnnotation(method, CacheTags.class)) {
      var annotation = new TagAnnotation(CacheTags.class, method);
      if (findOperations(annotation, method, type).stream()
          .noneMatch(
              each -> each instanceof CacheableOperation || each instanceof CachePutOperation)) {
        throw annotation.createError(
            "has no effect, since the method has neither @Cacheable nor @CachePut");
      }
      List<String> expressions = TagOperations.findEntryExpressions(method);
      annotation.checkEntryLimit(expressions.size());
      new ExpressionChecker(annotation, method, Phase.BEFORE_METHOD).checkTags(expressions);
    }
    for (InvalidateTags declared : TagOperations.findAnnotations(method, InvalidateTags.class)) {
      var annotation = new TagAnnotation(InvalidateTags.class, method);
      if (findOperations(annotation, method, type).stream()
          .anyMatch(each -> each instanceof CacheableOperation cacheable && cacheable.isSync())) {
        throw annotation.createError("cannot be combined with @Cacheable(sync = true)");
      }
      var checker =
          new ExpressionChecker(
              annotation,
              method,
              declared.beforeInvocation() ? Phase.BEFORE_METHOD : Phase.AFTER_METHOD);
      checker.checkTags(List.of(declared.value()));
      if (!declared.condition().isBlank()) {
        checker.checkExpression(declared.condition());
      }
    }
  }

  /** Returns the operations of {@code method}. Throws unless Picket intercepts its calls. */
  private Collection<CacheOperation> findOperations(
      TagAnnotation annotation, Method method, Class<?> type) {
    int modifiers = method.getModifiers();
    if (Modifier.isPrivate(modifiers)
        || Modifier.isStatic(modifiers)
        || (Modifier.isFinal(modifiers)
            && ClassUtils.getInterfaceMethodIfPossible(method, type).equals(method))) {
      throw annotation.createError(
          "has no effect, since a proxy cannot intercept a private, static or final method");
    }
    List<CacheManager> managers = beans.getBeanProvider(CacheManager.class).stream().toList();
    if (managers.stream().noneMatch(PicketCacheManager.class::isInstance)
        && (managers.isEmpty()
            || !managers.stream().allMatch(NoOpCacheManager.class::isInstance))) {
      throw annotation.createError(
          "has no effect, since no bean is a PicketCacheManager. To disable caching, set spring.cache.type=none");
    }
    for (CacheAspectSupport aspect : beans.getBeanProvider(CacheAspectSupport.class)) {
      if (aspect instanceof PicketCacheInterceptor
          && aspect.getCacheOperationSource() instanceof TagOperations.Source source) {
        return requireNonNullElse(source.getCacheOperations(method, type), List.of());
      }
    }
    throw annotation.createError(
        "has no effect with AspectJ weaving, or with a CacheInterceptor or CacheOperationSource of the application. Use Spring's proxies");
  }

  /**
   * Checks one annotation's expressions without evaluating them. SpEL evaluates an unknown variable
   * to null, so a misspelled one would give a tag that matches no invalidation.
   */
  private static final class ExpressionChecker {
    private static final Set<String> ROOT_PROPERTIES =
        Set.of("method", "methodName", "target", "targetClass", "args", "caches");

    private final TagAnnotation annotation;
    private final Method method;
    private final Phase phase;
    private final List<String> parameterNames;

    ExpressionChecker(TagAnnotation annotation, Method method, Phase phase) {
      this.annotation = annotation;
      this.method = method;
      this.phase = phase;
      parameterNames =
          new DefaultParameterNameDiscoverer().getParameterNames(method) instanceof String[] names
              ? Arrays.asList(names)
              : List.of();
    }

    void checkTags(List<String> expressions) {
      annotation.checkNotEmpty(expressions.size());
      for (String expression : expressions) {
        if (checkExpression(expression) instanceof StringLiteral literal) {
          annotation.checkTag(String.valueOf(literal.getLiteralValue().getValue()));
        }
      }
    }

    SpelNode checkExpression(String expression) {
      SpelNode root;
      try {
        root = new SpelExpressionParser().parseRaw(expression).getAST();
      } catch (ParseException | IllegalArgumentException | IllegalStateException e) {
        throw createError(
            expression,
            "which is not valid SpEL. Put literal text in single quotes. " + e.getMessage());
      }
      checkVariables(expression, root);
      checkRootProperties(expression, root);
      return root;
    }

    private void checkVariables(String expression, SpelNode node) {
      if (node instanceof VariableReference) {
        String name = node.toStringAST().substring(1);
        if (name.equals("result") && phase == Phase.BEFORE_METHOD) {
          throw createError(expression, "but it is evaluated before the method has a #result");
        }
        if (!isVariable(name)) {
          throw createError(
              expression,
              "but #%s is not a parameter of the method. %s"
                  .formatted(
                      name,
                      parameterNames.size() < method.getParameterCount()
                          ? "Use #p0, #p1 and so on, or compile with -parameters"
                          : "Its parameters are " + parameterNames));
        }
      }
      for (int index = 0; index < node.getChildCount(); index++) {
        checkVariables(expression, node.getChild(index));
      }
    }

    private boolean isVariable(String name) {
      return name.matches("root|this|result")
          || parameterNames.contains(name)
          || (method.isVarArgs() && name.matches("[ap]\\d+"))
          || IntStream.range(0, method.getParameterCount())
              .anyMatch(index -> name.matches("[ap]" + index));
    }

    /** Visits only the nodes that are evaluated against the root object. */
    private void checkRootProperties(String expression, SpelNode node) {
      switch (node) {
        case PropertyOrFieldReference property when !ROOT_PROPERTIES.contains(property.getName()) ->
            throw createError(
                expression,
                "but %1$s is not a property of #root. Write '%1$s' for text, or #%1$s for a parameter"
                    .formatted(property.getName()));
        case CompoundExpression _ -> checkRootProperties(expression, node.getChild(0));
        case Operator _, Ternary _, Elvis _, InlineList _ ->
            IntStream.range(0, node.getChildCount())
                .forEach(index -> checkRootProperties(expression, node.getChild(index)));
        default -> {}
      }
    }

    private IllegalArgumentException createError(String expression, String problem) {
      return annotation.createError("has the expression \"%s\", %s".formatted(expression, problem));
    }
  }
}
