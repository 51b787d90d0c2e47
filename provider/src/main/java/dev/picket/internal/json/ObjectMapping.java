package dev.picket.internal.json;

import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.PojoDescriptor;
import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;
import tools.jackson.core.SerializableString;
import tools.jackson.core.io.SerializedString;

/** Maps an application's class to a JSON object with a property for each non-transient field. */
final class ObjectMapping implements Mapping {
  private static final String PROPERTY_ANNOTATION = "com.fasterxml.jackson.annotation.JsonProperty";

  private record Property(Field field, SerializableString name, TypeBinding binding) {}

  final boolean isComparedByIdentity;

  private final Class<?> type;
  private final List<Property> properties = new ArrayList<>();
  private final Map<String, Integer> indexesByName = new HashMap<>();
  private final BitSet requiredIndexes = new BitSet();
  private final List<Field> constants;
  private final Instantiator instantiator;

  /** Throws unless the non-transient fields of {@code type} are the whole state of its objects. */
  ObjectMapping(
      Class<?> type,
      DeclaredType declared,
      @Nullable PojoDescriptor descriptor,
      TypeBindings bindings)
      throws CodecException {
    this.type = type;
    checkSupported(type);
    isComparedByIdentity = Reflection.isComparedByIdentity(type);
    constants = descriptor instanceof PojoDescriptor.OfFields pojo ? pojo.constants() : List.of();
    try {
      List<Field> fields = getStoredFields(type);
      Map<Type, DeclaredType> variables = declared.bindVariables(type);
      for (Field field : fields) {
        addProperty(
            field, bindings.getBinding(DeclaredType.resolve(field.getGenericType(), variables)));
      }
      instantiator = Instantiator.of(type, fields);
    } catch (ReflectiveOperationException | TypeNotPresentException e) {
      throw TypeBindings.createUnsupportedError(type, "which cannot be inspected (" + e + ")");
    }
  }

  @Override
  public void write(Object value, JsonWriter out) throws CodecException {
    out.generator.writeStartObject();
    writeFields(value, out);
    out.generator.writeEndObject();
  }

  /** Writes null fields too, so that a missing property shows that the writer's class lacks it. */
  void writeFields(Object value, JsonWriter out) throws CodecException {
    if (Reflection.findConstant(constants, value) != null) {
      throw TypeBindings.createUnsupportedError(type, "a static constant without equals");
    }
    Field enclosingField = out.currentField;
    for (Property property : properties) {
      out.currentField = property.field;
      out.generator.writeName(property.name);
      out.writeValue(Reflection.readField(property.field, value), property.binding);
    }
    out.currentField = enclosingField;
  }

  @Override
  public Object read(JsonToken first, JsonReader in) throws CodecException {
    JsonReader.checkToken(first, JsonToken.START_OBJECT);
    @Nullable Object[] values = new Object[properties.size()];
    var missingIndexes = new BitSet(values.length);
    missingIndexes.set(0, values.length);
    String unknownName = null;
    for (; in.isAtProperty(); in.parser.nextToken()) {
      String name = in.parser.currentName();
      if (indexesByName.get(name) instanceof Integer index) {
        values[index] = in.readNextValue(properties.get(index).binding);
        missingIndexes.clear(index);
      } else {
        unknownName = name;
        in.parser.nextToken();
        in.parser.skipChildren();
      }
    }
    if (!missingIndexes.isEmpty()) {
      checkMissingFields(missingIndexes, unknownName);
    }
    try {
      return instantiator.instantiate(values, missingIndexes);
    } catch (ReflectiveOperationException e) {
      throw new CodecException(
          "creating a %s failed with %s"
              .formatted(type.getName(), e.getCause() == null ? e : e.getCause()));
    }
  }

  private void checkMissingFields(BitSet missingIndexes, @Nullable String unknownName)
      throws CodecException {
    // The unknown field may be the missing one under its former name, so a default could be wrong.
    if (unknownName != null) {
      throw new CodecException(
          "its %s has the unknown field %s and also lacks the field %s"
              .formatted(type.getName(), unknownName, getName(missingIndexes.nextSetBit(0))));
    }
    for (int i = requiredIndexes.nextSetBit(0); i >= 0; i = requiredIndexes.nextSetBit(i + 1)) {
      if (missingIndexes.get(i)) {
        throw new CodecException(
            "its %s lacks the required field %s".formatted(type.getName(), getName(i)));
      }
    }
  }

  private String getName(int index) {
    return properties.get(index).field.getName();
  }

  private void addProperty(Field field, TypeBinding binding)
      throws CodecException, ReflectiveOperationException {
    if (!Reflection.tryMakeAccessible(field)) {
      throw TypeBindings.createUnsupportedError(
          type,
          "whose field %s of %s is in a package that is not open"
              .formatted(field.getName(), field.getDeclaringClass().getName()));
    }
    if (indexesByName.put(field.getName(), properties.size()) != null) {
      throw TypeBindings.createUnsupportedError(
          type, "which has two fields named " + field.getName());
    }
    requiredIndexes.set(properties.size(), isRequired(field));
    properties.add(new Property(field, new SerializedString(field.getName()), binding));
  }

  /** Finds the annotation by name, because the application chooses its version, if it has one. */
  private static boolean isRequired(Field field) throws ReflectiveOperationException {
    for (Annotation annotation : field.getAnnotations()) {
      if (annotation.annotationType().getName().equals(PROPERTY_ANNOTATION)) {
        return (Boolean) annotation.annotationType().getMethod("required").invoke(annotation);
      }
    }
    return false;
  }

  private static List<Field> getStoredFields(Class<?> type) throws NoSuchFieldException {
    return type.isRecord()
        ? Reflection.getComponentFields(type)
        : Reflection.getInstanceFields(type).stream()
            .filter(field -> !Modifier.isTransient(field.getModifiers()))
            .toList();
  }

  private static void checkSupported(Class<?> type) throws CodecException {
    if (type.isHidden() || type.isAnonymousClass() || Modifier.isAbstract(type.getModifiers())) {
      throw TypeBindings.createUnsupportedError(type, "a lambda, anonymous or abstract class");
    }
    // Such a class, or a JDK collection that it extends, may keep its state in transient fields.
    if (SerialReflection.isReplaced(type)
        || (!type.isRecord() && SerialReflection.hasHooksInHierarchy(type))) {
      throw TypeBindings.createUnsupportedError(
          type, "which has or inherits a serialization hook such as readObject or writeReplace");
    }
  }
}
