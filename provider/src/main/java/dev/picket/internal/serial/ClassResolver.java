package dev.picket.internal.serial;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.picket.internal.util.ClassCache;
import dev.picket.internal.util.SerialReflection;
import java.io.Externalizable;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loads, filters and fingerprints the classes that stored bytes name. */
public final class ClassResolver {
  private final ClassLoader loader;
  private final ClassFilter filter;
  private final Map<String, Class<?>> classesByName = new ConcurrentHashMap<>();
  private final ClassCache<Long> fingerprints = new ClassCache<>(ClassResolver::hashSerialForm);

  public ClassResolver(ClassLoader loader, ClassFilter filter) {
    this.loader = loader;
    this.filter = filter;
    StoredClassNames.BY_CLASS.forEach((type, name) -> classesByName.put(name, type));
  }

  public ClassLoader getLoader() {
    return loader;
  }

  ClassFilter getFilter() {
    return filter;
  }

  public Class<?> resolveClass(String name) throws CodecException {
    Class<?> type = classesByName.get(name);
    if (type == null) {
      type = loadClass(name);
      filter.checkClass(type);
      classesByName.put(name, type);
    }
    return type;
  }

  /** Throws if the filter rejects {@code type}. */
  public void checkClass(Class<?> type) throws CodecException {
    filter.checkClass(type);
  }

  /** Whether the filter explicitly allows {@code type}, as opposed to not rejecting it. */
  public boolean isAllowlisted(Class<?> type) {
    return filter.isAllowlisted(type);
  }

  /** Whether {@link #resolveClass} has returned {@code type}, so that it passes the filter. */
  boolean isResolved(Class<?> type) {
    return type.equals(classesByName.get(StoredClassNames.getName(type)));
  }

  private Class<?> loadClass(String name) throws CodecException {
    try {
      Class<?> primitive = Class.forPrimitiveName(name);
      return primitive != null ? primitive : Class.forName(name, false, loader);
    } catch (ClassNotFoundException _) {
      throw new CodecException("the cache manager's class loader does not find " + name);
    }
  }

  /** Returns a hash of the serial form of {@code type} and its superclasses. */
  long getFingerprint(Class<?> type) {
    return fingerprints.get(type);
  }

  /** Returns the first 8 bytes of the SHA-256 digest of {@code description}. */
  static long hashDescription(String description) {
    try {
      var sha256 = MessageDigest.getInstance("SHA-256");
      return ByteBuffer.wrap(sha256.digest(description.getBytes(UTF_8))).getLong();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("The JVM does not provide SHA-256", e);
    }
  }

  public static CodecException createMismatchException(Class<?> type) {
    return new CodecException(type.getName() + " has changed since the entry was written");
  }

  private static long hashSerialForm(Class<?> type) {
    // A non-serializable superclass may gain its first field, which older rows lack.
    var form = new StringBuilder(PojoDescriptor.isLegacyProxyType(type) ? "plain\n" : "");
    for (Class<?> current : SerialReflection.streamSerializableHierarchy(type).toList()) {
      var descriptor = ObjectStreamClass.lookupAny(current);
      form.append(StoredClassNames.getName(current) + ' ' + descriptor.getSerialVersionUID());
      form.append(Externalizable.class.isAssignableFrom(current) ? " external" : "");
      form.append(SerialReflection.hasWriteObject(current) ? " custom" : "");
      for (ObjectStreamField field : descriptor.getFields()) {
        form.append(' ').append(field.getName()).append(':').append(getTypeName(current, field));
      }
      form.append('\n');
    }
    return hashDescription(form.toString());
  }

  /** Includes type arguments, so a {@code List<String>} is not read as a {@code List<Long>}. */
  private static String getTypeName(Class<?> owner, ObjectStreamField field) {
    try {
      return owner.getDeclaredField(field.getName()).getGenericType().getTypeName();
    } catch (NoSuchFieldException | TypeNotPresentException _) {
      return field.getType().getName();
    }
  }
}
