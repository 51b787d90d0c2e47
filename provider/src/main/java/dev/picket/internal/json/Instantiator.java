package dev.picket.internal.json;

import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.PojoDescriptor;
import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Creates an object from its decoded fields, and supplies those that the row lacks. */
sealed interface Instantiator {

  static Instantiator of(Class<?> type, List<Field> fields) throws NoSuchMethodException {
    Constructor<?> constructor =
        type.isRecord()
            ? Reflection.findConstructor(type, fields)
            : SerialReflection.findAllocatingConstructor(type);
    if (constructor == null) {
      throw new NoSuchMethodException("no accessible constructor");
    }
    if (type.isRecord()) {
      List<Class<?>> types = List.of(constructor.getParameterTypes());
      return new OfRecord(new PojoDescriptor.OfRecord(0, types, fields, constructor));
    }
    Constructor<?> noArguments = Reflection.findConstructor(type, List.of());
    Constructor<?> initializing = noArguments == null ? constructor : noArguments;
    boolean hasTransientField = Reflection.getInstanceFields(type).size() > fields.size();
    return new OfFields(fields, hasTransientField ? initializing : constructor, initializing);
  }

  Object instantiate(@Nullable Object[] values, BitSet missingIndexes)
      throws ReflectiveOperationException, CodecException;

  private static @Nullable Object getDefaultValue(Class<?> type) {
    return type == Optional.class ? Optional.empty() : Array.get(Array.newInstance(type, 1), 0);
  }

  record OfRecord(PojoDescriptor.OfRecord descriptor) implements Instantiator {
    @Override
    public Object instantiate(@Nullable Object[] values, BitSet missingIndexes)
        throws ReflectiveOperationException, CodecException {
      if (missingIndexes.isEmpty()) {
        return descriptor.construct(values);
      }
      missingIndexes.stream().forEach(i -> values[i] = getDefaultValue(descriptor.types().get(i)));
      // The constructor may replace a missing component, but not again for each copy.
      Object record = descriptor.canonical().newInstance(values);
      return descriptor.construct(descriptor.getComponents(record));
    }
  }

  /**
   * Sets the fields of a new object.
   *
   * @param completeConstructor for a row that has all {@code fields}
   * @param partialConstructor for any other row; it runs the class's initializers if it can
   */
  record OfFields(
      List<Field> fields, Constructor<?> completeConstructor, Constructor<?> partialConstructor)
      implements Instantiator {
    @Override
    public Object instantiate(@Nullable Object[] values, BitSet missingIndexes)
        throws ReflectiveOperationException {
      Object object =
          (missingIndexes.isEmpty() ? completeConstructor : partialConstructor).newInstance();
      for (int i = 0; i < values.length; i++) {
        Field field = fields.get(i);
        if (!missingIndexes.get(i)) {
          field.set(object, values[i]);
        } else if (field.get(object) == null) {
          field.set(object, getDefaultValue(field.getType()));
        }
      }
      return object;
    }
  }
}
