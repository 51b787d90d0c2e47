package dev.picket.internal.key.encoder;

import dev.picket.KeyEncoder;
import java.lang.reflect.InvocationTargetException;

/**
 * An encoder that Picket provides. Its stored form can contain more state than its surrogate.
 *
 * @param toSurrogate returns what {@code equals} compares. It is digest input, so it never changes
 * @param toStoredForm returns what rows store, including state such as the original case of a name
 */
public record BuiltinKeyEncoder<K, S>(
    Class<K> type,
    Conversion<K, ?> toSurrogate,
    Conversion<K, S> toStoredForm,
    Conversion<S, K> fromStoredForm)
    implements KeyEncoder<K, Object> {

  interface Conversion<A, B> {
    B apply(A argument) throws Exception;
  }

  /** Returns an encoder whose surrogate is also its stored form. */
  static <K, S> BuiltinKeyEncoder<K, S> of(
      Class<K> type, Conversion<K, S> encode, Conversion<S, K> decode) {
    return new BuiltinKeyEncoder<>(type, encode, encode, decode);
  }

  @Override
  public Object encode(K key) {
    return convert(toSurrogate, key);
  }

  public Object encodeForStorage(Object key) {
    return convert(toStoredForm, type.cast(key));
  }

  @Override
  @SuppressWarnings("unchecked") // Another type fails in fromStoredForm, as an undecodable key.
  public K decode(Object storedForm) {
    return convert(fromStoredForm, (S) storedForm);
  }

  private <A, B> B convert(Conversion<A, B> conversion, A argument) {
    try {
      return conversion.apply(argument);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw new IllegalArgumentException(
          "Cannot convert a " + type.getName() + ": " + cause, cause);
    }
  }
}
