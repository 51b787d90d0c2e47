package dev.picket.internal.serial;

import dev.picket.internal.util.Reflection;
import dev.picket.internal.util.SerialReflection;
import java.io.Externalizable;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Replaces, in a {@link PojoProxy}, a field value that cannot be stored but can be recreated.
 *
 * @param isNewLock true if the reader allocates a lock, false if a constructor has set the field
 */
record RecreatedField(boolean isNewLock) implements Serializable {
  /** An {@code Object} in any other field can be a sentinel, which is compared by identity. */
  private static final Pattern LOCK_NAME = Pattern.compile("(?i).*(lock|mutex|monitor)(object)?");

  /** Returns null if no copy of {@code owner} can get an equivalent of {@code value}. */
  static @Nullable RecreatedField find(Field field, Object owner, Object value) {
    Object initialValue = readInitialValue(field, owner);
    if (Reflection.isSame(initialValue, value)) {
      return new RecreatedField(false);
    }
    boolean isLock =
        value.getClass() == Object.class
            && Modifier.isFinal(field.getModifiers())
            && (LOCK_NAME.matcher(field.getName()).matches()
                || (initialValue != null && initialValue.getClass() == Object.class));
    return isLock ? new RecreatedField(true) : null;
  }

  /** Returns what the constructor that deserialization runs assigns to {@code field}, or null. */
  private static @Nullable Object readInitialValue(Field field, Object owner) {
    try {
      return owner instanceof Serializable
              && !(owner instanceof Externalizable)
              && SerialReflection.findSerialConstructor(owner.getClass())
                  instanceof Constructor<?> constructor
          ? Reflection.readField(field, constructor.newInstance())
          : null;
    } catch (ReflectiveOperationException _) {
      return null;
    }
  }
}
