package dev.picket.internal.copy;

import dev.picket.internal.copy.CopyPlan.Mutability;
import dev.picket.internal.copy.CopyPlan.Representation;
import dev.picket.internal.memory.HeapSizes;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.PojoDescriptor;
import dev.picket.internal.serial.PojoDescriptors;
import dev.picket.internal.util.ClassCache;
import dev.picket.internal.util.ImmutableTypes;
import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Creates and caches the {@link CopyPlan} of each class. */
final class CopyPlanner {
  private final ClassCache<CopyPlan> plans = new ClassCache<>(this::createPlan);
  private final @Nullable PojoDescriptors pojoDescriptors;
  private final JdkCopyPlans jdkPlans;

  CopyPlanner(@Nullable PojoDescriptors pojoDescriptors, JdkCopyPlans jdkPlans) {
    this.jdkPlans = jdkPlans;
    this.pojoDescriptors = pojoDescriptors;
  }

  CopyPlan getPlan(Class<?> type) {
    return plans.get(type);
  }

  private CopyPlan createPlan(Class<?> type) {
    if (ImmutableTypes.contains(type)) {
      return CopyPlan.Fixed.IMMUTABLE;
    }
    if (type.isArray() || Reflection.isJdk(type)) {
      return pojoDescriptors == null || Serializable.class.isAssignableFrom(type)
          ? jdkPlans.getPlan(type)
          : JdkCopyPlans.planUnserializable(type);
    }
    try {
      return switch (pojoDescriptors == null ? null : pojoDescriptors.findDescriptor(type)) {
        case null -> planSerializable(type);
        case PojoDescriptor.OfRecord record ->
            planNode(type, record.canonical(), record.fields(), Representation.RECORD_PROXY);
        case PojoDescriptor.OfFields pojo
            when pojo.constants().isEmpty() && pojo.readResolve() == null ->
            planNode(type, pojo.constructor(), pojo.fields(), Representation.PROXY);
        default -> CopyPlan.Fixed.SERIALIZED;
      };
    } catch (ReflectiveOperationException
        | CodecException
        | IllegalArgumentException
        | LinkageError _) {
      // The JVM denies writing a final field, or the class has too many fields for a method handle,
      // or a field of a missing type.
      return CopyPlan.Fixed.SERIALIZED;
    }
  }

  private static CopyPlan planSerializable(Class<?> type) throws ReflectiveOperationException {
    if (!Serializable.class.isAssignableFrom(type)
        || SerialReflection.isReplaced(type)
        || (!type.isRecord() && SerialReflection.hasHooksInHierarchy(type))) {
      return CopyPlan.Fixed.SERIALIZED;
    }
    List<Field> fields =
        type.isRecord() ? Reflection.getComponentFields(type) : getSerialFields(type);
    Constructor<?> constructor =
        type.isRecord()
            ? Reflection.findConstructor(type, fields)
            : SerialReflection.findSerialConstructor(type);
    return constructor != null && fields.stream().allMatch(Reflection::tryMakeAccessible)
        ? planNode(type, constructor, fields, Representation.STANDARD)
        : CopyPlan.Fixed.SERIALIZED;
  }

  private static CopyPlan planNode(
      Class<?> type, Constructor<?> constructor, List<Field> fields, Representation representation)
      throws ReflectiveOperationException {
    boolean isFinal =
        fields.size() == Reflection.getInstanceFields(type).size()
            && fields.stream().allMatch(field -> Modifier.isFinal(field.getModifiers()));
    return new CopyPlan.ByNode(
        type.isRecord()
            ? NodeGenerator.forRecord(constructor, fields)
            : NodeGenerator.forClass(constructor, fields),
        isFinal ? Mutability.FINAL : Mutability.MUTABLE,
        HeapSizes.ofInstance(type) + Integer.BYTES,
        representation);
  }

  /** Returns the serializable fields of {@code type}, in the order of serialization. */
  private static List<Field> getSerialFields(Class<?> type) {
    return SerialReflection.streamSerializableHierarchy(type).toList().reversed().stream()
        .flatMap(owner -> PojoDescriptor.sortByName(List.of(owner.getDeclaredFields())).stream())
        .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
        .toList();
  }
}
