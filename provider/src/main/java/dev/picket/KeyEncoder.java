package dev.picket;

/**
 * Defines the identity of a key whose fields do not, such as a case-insensitive name.
 *
 * <p>Name the class in {@code picket.key-encoders}. It needs a public constructor without
 * parameters, and one instance serves all threads. It applies wherever a {@code K} occurs: as the
 * key, or inside one.
 *
 * @param <K> the class of key, subclasses included
 * @param <S> its surrogate: a string, a list, a record, or any other valid key type
 */
public interface KeyEncoder<K, S> {
  /** The class that this encoder handles. */
  Class<K> type();

  /** Returns equal surrogates for equal keys, in every JVM, and unequal ones for unequal keys. */
  S encode(K key);

  /** Returns a key that is equal to the one that {@code surrogate} was encoded from. */
  K decode(S surrogate);
}
