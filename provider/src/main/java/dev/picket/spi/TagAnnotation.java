package dev.picket.spi;

import dev.picket.EntryOptions;
import java.lang.System.Logger.Level;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.Year;
import java.time.YearMonth;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One {@code @CacheTags} or {@code @InvalidateTags}: the rules that all frameworks share. */
public final class TagAnnotation {
  private static final System.Logger LOG = System.getLogger(TagAnnotation.class.getName());

  /** Equal values of these types, and of enums, have the same text in every JVM. */
  private static final Set<Class<?>> TAG_TYPES =
      Set.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          BigInteger.class,
          UUID.class,
          Locale.class,
          LocalDate.class,
          YearMonth.class,
          Year.class);

  static final String TAG_TYPES_DESCRIPTION =
      "a string, integer, boolean, character, enum, UUID, Locale, LocalDate, YearMonth or Year";

  private final String description;
  private final AtomicBoolean warned = new AtomicBoolean();

  public TagAnnotation(Class<? extends Annotation> type, Method method) {
    description =
        "@%s on %s.%s"
            .formatted(
                type.getSimpleName(), method.getDeclaringClass().getName(), method.getName());
  }

  /** Returns an exception whose message is this annotation, followed by {@code problem}. */
  public IllegalArgumentException createError(String problem) {
    return new IllegalArgumentException(description + " " + problem);
  }

  /** Throws if the annotation declares no tag. */
  public void checkNotEmpty(int tagCount) {
    if (tagCount == 0) {
      throw createError("has no tag");
    }
  }

  /** Throws if the annotation declares more tags than one entry can have. */
  public void checkEntryLimit(int tagCount) {
    if (tagCount > EntryOptions.MAX_TAG_COUNT) {
      throw createError(
          "has %d tags, but an entry can have at most %d"
              .formatted(tagCount, EntryOptions.MAX_TAG_COUNT));
    }
  }

  /** Throws if {@code tag}, which the annotation declares, exceeds the limits of a tag. */
  public void checkTag(String tag) {
    try {
      var _ = EntryOptions.defaults().withTags(tag);
    } catch (IllegalArgumentException e) {
      throw createError("has an invalid tag: " + e.getMessage());
    }
  }

  /**
   * Returns the tag for a value that an expression has computed.
   *
   * @throws IllegalArgumentException if {@code value} is null, or its text may differ between JVMs
   */
  public String toTag(@Nullable Object value) {
    if (value == null || !isTagType(value.getClass())) {
      throw createError(
          "evaluated to %s, but a tag must be %s"
              .formatted(
                  value == null ? "null" : "an instance of " + value.getClass().getName(),
                  TAG_TYPES_DESCRIPTION));
    }
    return formatValue(value);
  }

  /**
   * Returns the options of an entry with these tags. If they exceed the limits it returns null, and
   * logs one warning: as for a rejected key, the method then runs uncached, and its put evicts.
   */
  public @Nullable EntryOptions createOptions(Collection<String> tags) {
    try {
      return EntryOptions.defaults().withTags(tags);
    } catch (IllegalArgumentException e) {
      if (!warned.getAndSet(true)) {
        LOG.log(
            Level.WARNING,
            "%s evaluated to invalid tags, so the call is not cached: %s"
                .formatted(description, e.getMessage()));
      }
      return null;
    }
  }

  static boolean isTagType(Class<?> type) {
    return Enum.class.isAssignableFrom(type)
        || TAG_TYPES.contains(MethodType.methodType(type).wrap().returnType());
  }

  static String formatValue(@Nullable Object value) {
    return value instanceof Enum<?> constant ? constant.name() : String.valueOf(value);
  }
}
