package dev.picket.internal.key.encoder;

import dev.picket.KeyEncoder;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Encoders for classes of libraries and optional JDK modules. They use public methods, by
 * reflection, because these classes can be absent or belong to the application's class loader.
 */
public final class LibraryKeyEncoders {
  public static final String MIME_TYPE = "org.springframework.util.MimeType";

  private static final Map<String, Function<Class<Object>, KeyEncoder<?, ?>>> FACTORIES =
      Map.of(
          "javax.xml.namespace.QName",
          LibraryKeyEncoders::createQNameEncoder,
          "javax.naming.ldap.LdapName",
          LibraryKeyEncoders::createLdapNameEncoder,
          MIME_TYPE,
          LibraryKeyEncoders::createMimeTypeEncoder,
          "com.google.common.collect.Range",
          LibraryKeyEncoders::createRangeEncoder,
          "com.google.protobuf.ByteString",
          LibraryKeyEncoders::createByteStringEncoder);

  private LibraryKeyEncoders() {}

  public static boolean supports(String className) {
    return FACTORIES.containsKey(className);
  }

  /** Requires that {@link #supports} is true for the name of {@code type}. */
  @SuppressWarnings("unchecked") // The encoders treat instances as objects.
  public static KeyEncoder<?, ?> create(Class<?> type) {
    return Objects.requireNonNull(FACTORIES.get(type.getName())).apply((Class<Object>) type);
  }

  /** The wildcard has no case, so its fields identify it; stored rows have the digest of those. */
  public static boolean isWildcardMimeType(KeyEncoder<?, ?> encoder, Object key) {
    return encoder instanceof BuiltinKeyEncoder<?, ?>
        && encoder.type().getName().equals(MIME_TYPE)
        && key.toString().equals("*/*");
  }

  public static boolean isProtobufMessage(Class<?> type) {
    return type.getName().equals("com.google.protobuf.AbstractMessageLite")
        || (type.getSuperclass() != null && isProtobufMessage(type.getSuperclass()));
  }

  private static KeyEncoder<?, ?> createQNameEncoder(Class<Object> type) {
    return new BuiltinKeyEncoder<Object, List<?>>(
        type,
        name -> getProperties(type, name, "getNamespaceURI", "getLocalPart"),
        name -> getProperties(type, name, "getNamespaceURI", "getLocalPart", "getPrefix"),
        fields ->
            type.getConstructor(String.class, String.class, String.class)
                .newInstance(fields.toArray()));
  }

  /** An {@code Rdn} sorts its attributes, and compares them in upper case. */
  private static KeyEncoder<?, ?> createLdapNameEncoder(Class<Object> type) {
    return new BuiltinKeyEncoder<Object, String>(
        type,
        name ->
            ((List<?>) getProperty(type, name, "getRdns"))
                .stream().map(rdn -> rdn.toString().toUpperCase(Locale.ENGLISH)).toList(),
        Object::toString,
        text -> type.getConstructor(String.class).newInstance(text));
  }

  private static KeyEncoder<?, ?> createByteStringEncoder(Class<Object> type) {
    return BuiltinKeyEncoder.of(
        type,
        bytes -> getProperty(type, bytes, "toByteArray"),
        array -> type.getMethod("copyFrom", byte[].class).invoke(null, array));
  }

  /** The stored form has the class, since a field can be declared as the subclass MediaType. */
  private static KeyEncoder<?, ?> createMimeTypeEncoder(Class<Object> type) {
    return new BuiltinKeyEncoder<Object, List<?>>(
        type,
        mimeType ->
            List.of(
                getProperties(type, mimeType, "getType", "getSubtype"),
                normalizeParameters(type, mimeType)),
        mimeType -> {
          var fields = getProperties(type, mimeType, "getType", "getSubtype", "getParameters");
          Class<?> subclass = mimeType.getClass();
          fields.add(findMimeTypeConstructor(subclass) == null ? type : subclass);
          return fields;
        },
        fields ->
            Objects.requireNonNull(
                    findMimeTypeConstructor(((Class<?>) fields.getLast()).asSubclass(type)))
                .newInstance(fields.subList(0, 3).toArray()));
  }

  private static @Nullable Constructor<?> findMimeTypeConstructor(Class<?> type) {
    try {
      var constructor = type.getConstructor(String.class, String.class, Map.class);
      return constructor.trySetAccessible() ? constructor : null;
    } catch (NoSuchMethodException _) {
      return null;
    }
  }

  private static Map<String, Object> normalizeParameters(Class<?> type, Object mimeType)
      throws ReflectiveOperationException {
    var normalized = new HashMap<String, Object>();
    var parameters = (Map<?, ?>) getProperty(type, mimeType, "getParameters");
    for (var parameter : parameters.entrySet()) {
      String name = parameter.getKey().toString();
      String value = parameter.getValue().toString();
      if (name.equalsIgnoreCase("charset")) {
        value = ((Charset) getProperty(type, mimeType, "getCharset")).name();
      } else if (value.length() > 2 && value.startsWith("\"") && value.endsWith("\"")) {
        // Whether quotes count depends on the version of Spring.
        var unquoted = new LinkedHashMap<Object, Object>(parameters);
        unquoted.put(name, value.substring(1, value.length() - 1));
        value =
            equalsWithParameters(type, mimeType, unquoted)
                ? String.valueOf(unquoted.get(name))
                : value;
      }
      normalized.put(name.toLowerCase(Locale.ROOT), value);
    }
    return normalized;
  }

  private static boolean equalsWithParameters(
      Class<?> type, Object mimeType, Map<?, ?> parameters) {
    try {
      return mimeType.equals(
          type.getConstructor(type, Map.class).newInstance(mimeType, parameters));
    } catch (ReflectiveOperationException _) {
      // The value is not a token, so it exists only in quotes.
      return false;
    }
  }

  /** Endpoints are compared by {@code compareTo}, which ignores the scale of a BigDecimal. */
  private static KeyEncoder<?, ?> createRangeEncoder(Class<Object> type) {
    return new BuiltinKeyEncoder<Object, List<?>>(
        type,
        range ->
            getBounds(type, range).stream()
                .map(end -> end instanceof BigDecimal number ? number.stripTrailingZeros() : end)
                .toList(),
        range -> getBounds(type, range),
        bounds -> createRange(type, bounds));
  }

  /** Returns the lower endpoint and its BoundType, then the upper; nulls for an absent bound. */
  private static List<@Nullable Object> getBounds(Class<?> type, Object range)
      throws ReflectiveOperationException {
    var bounds = new ArrayList<@Nullable Object>();
    for (String side : List.of("Lower", "Upper")) {
      boolean isBounded = (Boolean) getProperty(type, range, "has" + side + "Bound");
      for (String property : List.of("Endpoint", "BoundType")) {
        bounds.add(
            isBounded ? getProperty(type, range, side.toLowerCase(Locale.ROOT) + property) : null);
      }
    }
    return bounds;
  }

  private static Object createRange(Class<?> type, List<?> bounds)
      throws ReflectiveOperationException {
    boolean hasUpperBound = bounds.get(2) != null;
    String name =
        bounds.getFirst() != null
            ? (hasUpperBound ? "range" : "downTo")
            : (hasUpperBound ? "upTo" : "all");
    for (Method factory : type.getMethods()) {
      if (factory.getName().equals(name)) {
        return factory.invoke(null, bounds.stream().filter(Objects::nonNull).toArray());
      }
    }
    throw new NoSuchMethodException(type.getName() + '.' + name);
  }

  private static List<Object> getProperties(Class<?> type, Object target, String... getters)
      throws ReflectiveOperationException {
    var values = new ArrayList<Object>();
    for (String getter : getters) {
      values.add(getProperty(type, target, getter));
    }
    return values;
  }

  private static Object getProperty(Class<?> type, Object target, String getter)
      throws ReflectiveOperationException {
    return type.getMethod(getter).invoke(target);
  }
}
