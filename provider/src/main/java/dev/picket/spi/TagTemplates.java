package dev.picket.spi;

import dev.picket.EntryOptions;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tags of one annotation, as templates such as {@code tenant:{order.tenantId}}. A placeholder
 * is a parameter's name or index, followed by any number of properties.
 */
public final class TagTemplates {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]*)}");

  /** A template's literal text, or a placeholder. */
  private interface Segment {
    String expand(@Nullable Object[] arguments);
  }

  private final TagAnnotation annotation;
  private final Method method;
  private final List<List<Segment>> templates;

  private TagTemplates(Class<? extends Annotation> type, Method method, String[] templates) {
    this.method = method;
    annotation = new TagAnnotation(type, method);
    annotation.checkNotEmpty(templates.length);
    this.templates = Arrays.stream(templates).map(this::parseTemplate).toList();
  }

  /**
   * Parses the tags that an annotation of this {@code type} invalidates.
   *
   * @throws IllegalArgumentException if there is no template, or one is invalid for {@code method}
   */
  public static TagTemplates parseInvalidatedTags(
      Class<? extends Annotation> type, Method method, String... templates) {
    return new TagTemplates(type, method, templates);
  }

  /** As {@link #parseInvalidatedTags}, for the tags of an entry, whose number is limited. */
  public static TagTemplates parseEntryTags(
      Class<? extends Annotation> type, Method method, String... templates) {
    var parsed = new TagTemplates(type, method, templates);
    parsed.annotation.checkEntryLimit(templates.length);
    return parsed;
  }

  public TagAnnotation getAnnotation() {
    return annotation;
  }

  /** Returns the tags of a call. A placeholder with a null value expands to the text "null". */
  public List<String> expandTags(@Nullable Object[] arguments) {
    List<String> tags = new ArrayList<>(templates.size());
    for (List<Segment> template : templates) {
      var tag = new StringBuilder();
      template.forEach(segment -> tag.append(segment.expand(arguments)));
      tags.add(tag.toString());
    }
    return tags;
  }

  /** As {@link TagAnnotation#createOptions}, for the tags of a call. */
  public @Nullable EntryOptions createOptions(@Nullable Object[] arguments) {
    return annotation.createOptions(expandTags(arguments));
  }

  private List<Segment> parseTemplate(String template) {
    Matcher placeholder = PLACEHOLDER.matcher(template);
    String shortestExpansion = placeholder.replaceAll("0");
    if (shortestExpansion.contains("{") || shortestExpansion.contains("}")) {
      throw annotation.createError("has an unmatched brace in \"%s\"".formatted(template));
    }
    annotation.checkTag(shortestExpansion);
    List<Segment> segments = new ArrayList<>();
    int start = 0;
    for (placeholder.reset(); placeholder.find(); start = placeholder.end()) {
      segments.add(createLiteral(template.substring(start, placeholder.start())));
      segments.add(parsePlaceholder(placeholder.group(1)));
    }
    segments.add(createLiteral(template.substring(start)));
    return segments;
  }

  private static Segment createLiteral(String text) {
    return _ -> text;
  }

  private Segment parsePlaceholder(String path) {
    List<String> names = List.of(path.split("\\.", -1));
    if (names.contains("")) {
      throw createPlaceholderError(path, "which has an empty name");
    }
    int index = findParameterIndex(path, names.getFirst());
    Class<?> type = method.getParameterTypes()[index];
    List<Method> accessors = new ArrayList<>();
    for (String property : names.subList(1, names.size())) {
      accessors.add(findAccessor(path, type, property));
      type = accessors.getLast().getReturnType();
    }
    if (!TagAnnotation.isTagType(type)) {
      throw createPlaceholderError(
          path,
          "whose type is %s. Name a parameter or property that is %s"
              .formatted(type.getTypeName(), TagAnnotation.TAG_TYPES_DESCRIPTION));
    }
    return arguments -> TagAnnotation.formatValue(readProperties(arguments[index], accessors));
  }

  private int findParameterIndex(String path, String name) {
    Parameter[] parameters = method.getParameters();
    for (int index = 0; index < parameters.length; index++) {
      if (name.equals(Integer.toString(index))
          || (parameters[index].isNamePresent() && name.equals(parameters[index].getName()))) {
        return index;
      }
    }
    if (parameters.length == 0) {
      throw createPlaceholderError(path, "but the method has no parameters");
    }
    throw createPlaceholderError(
        path,
        "but '%s' is not a parameter. Use an index from 0 to %d, or %s"
            .formatted(
                name,
                parameters.length - 1,
                parameters[0].isNamePresent()
                    ? "one of " + Arrays.stream(parameters).map(Parameter::getName).toList()
                    : "compile with -parameters to use a name"));
  }

  private Method findAccessor(String path, Class<?> type, String property) {
    String suffix = Character.toUpperCase(property.charAt(0)) + property.substring(1);
    for (String name : List.of(property, "get" + suffix, "is" + suffix)) {
      try {
        Method accessor = type.getMethod(name);
        if (!Modifier.isStatic(accessor.getModifiers()) && accessor.trySetAccessible()) {
          return accessor;
        }
      } catch (NoSuchMethodException _) {
        // The next naming convention may match.
      }
    }
    throw createPlaceholderError(
        path,
        "but %s has no accessible public method %s() or get%s()"
            .formatted(type.getTypeName(), property, suffix));
  }

  private IllegalArgumentException createPlaceholderError(String path, String problem) {
    return annotation.createError("has the placeholder {%s}, %s".formatted(path, problem));
  }

  private @Nullable Object readProperties(@Nullable Object argument, List<Method> accessors) {
    Object value = argument;
    for (Method accessor : accessors) {
      try {
        value = value == null ? null : accessor.invoke(value);
      } catch (ReflectiveOperationException e) {
        IllegalArgumentException error =
            annotation.createError("cannot compute a tag, since %s failed".formatted(accessor));
        error.initCause(e);
        throw error;
      }
    }
    return value;
  }
}
