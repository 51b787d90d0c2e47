package dev.picket.internal.json;

import dev.picket.internal.serial.ClassResolver;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.PojoDescriptors;
import dev.picket.internal.util.Reflection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One cache manager's {@link TypeBinding} of each declared type. */
final class TypeBindings {
  final ClassResolver classes;
  private final PojoDescriptors pojoDescriptors;
  private final Map<DeclaredType, TypeBinding> bindings = new ConcurrentHashMap<>();

  TypeBindings(ClassResolver classes, PojoDescriptors pojoDescriptors) {
    this.classes = classes;
    this.pojoDescriptors = pojoDescriptors;
  }

  TypeBinding getBinding(DeclaredType type) {
    return bindings.computeIfAbsent(type, _ -> TypeBinding.ofMember(type, this));
  }

  /** Creates the mapping of the objects of {@code type} that are declared as {@code declared}. */
  Mapping createMapping(Class<?> type, DeclaredType declared) throws CodecException {
    if (JdkTypes.findByClass(type) instanceof JdkTypes.JdkType jdkType) {
      return jdkType.mappingFactory().apply(declared, this);
    }
    if (type.isArray()) {
      return SequenceMapping.ofArray(type, getBinding(DeclaredType.of(type.getComponentType())));
    }
    classes.checkClass(type);
    if (type.isEnum()) {
      return ScalarMapping.ofEnum(type);
    }
    if (Reflection.isJdk(type)) {
      throw createUnsupportedError(type, "a JDK class that it has no mapping for");
    }
    return new ObjectMapping(type, declared, pojoDescriptors.findDescriptor(type), this);
  }

  static CodecException createUnsupportedError(Class<?> type, String description) {
    return new CodecException(
        "the json codec does not support %s, %s; use another class, or value-codec = plain"
            .formatted(type.getTypeName(), description));
  }
}
