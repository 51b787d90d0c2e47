package dev.picket.internal.key.bytecode;

import dev.picket.internal.key.encoder.LibraryKeyEncoders;
import dev.picket.internal.util.Reflection;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The properties of a class's {@code equals} that only its bytecode shows: which other classes it
 * accepts, and which fields it compares only after a many-to-one operation.
 */
public final class EqualsAnalysis {
  /**
   * The class within which instances can be equal. Its name is part of the digest.
   *
   * @param isEstablished false if {@code equals} can accept any subtype of {@code type}, and the
   *     fields of that subtype are unknown
   */
  public record EqualityClass(Class<?> type, boolean isEstablished) {}

  public static final String HIBERNATE_PROXY = "org.hibernate.proxy.HibernateProxy";

  /** A proxy is replaced with its entity. Joda-Time has one current class for each kind of date. */
  private static final Set<String> EXEMPT_INTERFACES =
      Set.of(HIBERNATE_PROXY, "org.joda.time.ReadablePartial");

  /** Compares its one list after copying it through a stream, which a trace cannot follow. */
  private static final String SPRING_DATA_SORT = "org.springframework.data.domain.Sort";

  private final Class<?> type;
  private final Class<?> equalsOwner;
  private final @Nullable EqualsTrace trace;
  private final EqualityClass equalityClass;
  private final boolean isKnownExact;
  private final Map<String, String> lossyOperations = new HashMap<>();

  public EqualsAnalysis(Class<?> type, Class<?> equalsOwner) {
    this.type = type;
    this.equalsOwner = equalsOwner;
    var bodies = new MethodBodies();
    // A generated message also equals a DynamicMessage, which is rejected. Of MimeType, only the
    // wildcard is classified by its fields.
    isKnownExact =
        (equalsOwner == type && LibraryKeyEncoders.isProtobufMessage(type))
            || equalsOwner.getName().equals(LibraryKeyEncoders.MIME_TYPE);
    trace = isKnownExact ? null : EqualsTrace.run(bodies, type, type);
    equalityClass =
        trace == null || trace.isGenerated
            ? new EqualityClass(equalsOwner, isKnownExact || equalsOwner == type)
            : findEqualityClass(bodies);
    // If a record normalizes its components, the values that equals conflates may never occur.
    if (trace != null
        && !trace.keyEscapes
        && !(type.isRecord() && bodies.normalizesComponents(type))) {
      lossyOperations.putAll(trace.lossyOperations);
      lossyOperations.keySet().removeAll(trace.comparedFields);
    }
  }

  public EqualityClass getEqualityClass() {
    return equalityClass;
  }

  /** Whether {@code equals} is the method that the compiler generates for a record. */
  public boolean isGenerated() {
    return trace != null && trace.isGenerated;
  }

  /** Whether {@code equals} only compares each field with the same field of the other key. */
  public boolean isFieldwise() {
    return isKnownExact
        || type.getName().equals(SPRING_DATA_SORT)
        || (trace != null && (trace.isFieldwise || trace.isGenerated));
  }

  /** Whether {@code equals} accepts subclasses and superclasses by {@code Class.isInstance}. */
  public boolean testsSubtyping() {
    return trace != null && trace.testsSubtyping;
  }

  /** Whether {@code equals} never reads this component of a record. */
  public boolean isUnread(String fieldName) {
    return type.isRecord() && trace != null && !trace.keyEscapes && !isRead(fieldName);
  }

  /** Returns the string and number constants of the traced code. */
  public Set<Object> getConstants() {
    return trace == null ? Set.of() : trace.constants;
  }

  /** Whether the traced code reads this field. */
  public boolean isRead(String fieldName) {
    return trace != null && trace.readFields.contains(fieldName);
  }

  /** Returns the many-to-one operation, if any, that precedes every comparison of this field. */
  public @Nullable String findLossyOperation(String fieldName) {
    return lossyOperations.get(fieldName);
  }

  /** Traces {@code equals} with an argument of each type that it tests for. */
  private EqualityClass findEqualityClass(MethodBodies bodies) {
    Class<?> widest = type;
    var candidates = new ArrayList<Class<?>>(List.of(Object.class));
    for (int i = 0; i < candidates.size(); i++) {
      Class<?> candidate = candidates.get(i);
      EqualsTrace foreign = EqualsTrace.run(bodies, type, candidate);
      if (foreign == null) {
        return new EqualityClass(equalsOwner, equalsOwner == type);
      }
      foreign.testedTypes.stream()
          .filter(tested -> !candidates.contains(tested) && canBeForeignKey(tested))
          .forEach(candidates::add);
      if (foreign.canReturnTrue) {
        EqualityClass accepted = classifyType(candidate, foreign, bodies);
        if (!accepted.isEstablished()) {
          return accepted;
        }
        widest = accepted.type().isAssignableFrom(widest) ? accepted.type() : widest;
      }
    }
    return new EqualityClass(widest, true);
  }

  /** A JDK class is excluded, because its own equals never accepts an application's key. */
  private boolean canBeForeignKey(Class<?> tested) {
    return !type.isAssignableFrom(tested)
        && !EXEMPT_INTERFACES.contains(tested.getName())
        && (tested.isInterface() || tested.isAssignableFrom(type) || !Reflection.isJdk(tested));
  }

  /** Returns the equality class, given that {@code equals} accepts an {@code accepted}. */
  private EqualityClass classifyType(Class<?> accepted, EqualsTrace foreign, MethodBodies bodies) {
    boolean isSuperclass = !accepted.isInterface() && accepted.isAssignableFrom(type);
    if (foreign.readsOwnClass && (isSuperclass || !foreign.comparesClasses)) {
      return new EqualityClass(type, true);
    }
    if (!isSuperclass) {
      return canEqualInReverse(accepted, bodies)
          ? new EqualityClass(accepted, false)
          : new EqualityClass(equalsOwner, true);
    }
    // An equals with no type test also accepts strings, but String.equals does not accept the key.
    Class<?> base =
        accepted == Object.class || isAbstractValueType(accepted) ? equalsOwner : accepted;
    boolean callsOverride =
        foreign.implementingClasses.stream()
            .anyMatch(owner -> owner != base && base.isAssignableFrom(owner));
    return callsOverride && (accepted != Object.class || foreign.callsOther)
        ? new EqualityClass(accepted, false)
        : new EqualityClass(base, true);
  }

  /** Whether a subtype of {@code accepted} has another {@code equals} that accepts this class. */
  private boolean canEqualInReverse(Class<?> accepted, MethodBodies bodies) {
    if (equalsOwner.isAssignableFrom(accepted) || accepted.isEnum()) {
      return false;
    }
    if (accepted.isSealed() && Modifier.isAbstract(accepted.getModifiers())) {
      return Stream.of(accepted.getPermittedSubclasses())
          .anyMatch(subclass -> canEqualInReverse(subclass, bodies));
    }
    if (!Modifier.isFinal(accepted.getModifiers())) {
      return true;
    }
    EqualsTrace reverse = EqualsTrace.run(bodies, accepted, type);
    return reverse != null && reverse.canReturnTrue && !reverse.isGenerated;
  }

  /** Whether only the single subclass of {@code accepted} implements equals, as with AutoValue. */
  private boolean isAbstractValueType(Class<?> accepted) {
    return Modifier.isAbstract(accepted.getModifiers())
        && Reflection.streamHierarchy(accepted)
            .filter(ancestor -> ancestor != Object.class)
            .flatMap(ancestor -> Stream.of(ancestor.getDeclaredMethods()))
            .noneMatch(method ->
                method.getName().equals("equals") && !Modifier.isAbstract(method.getModifiers()))
        && !hasKnownSibling(accepted);
  }

  /** Looks for another implementation of {@code base} among permitted subclasses and nestmates. */
  private boolean hasKnownSibling(Class<?> base) {
    Class<?>[] permitted = base.getPermittedSubclasses();
    return Stream.of(permitted != null ? permitted : type.getNestMembers())
        .anyMatch(other ->
            base.isAssignableFrom(other)
                && !equalsOwner.isAssignableFrom(other)
                && (permitted != null || !other.isAssignableFrom(type)));
  }
}
