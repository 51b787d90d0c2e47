package dev.picket.internal.key;

import java.util.List;
import java.util.stream.Stream;

/** The keys that a shared cache must accept without an encoder. */
public final class SupportedKeys {
  private SupportedKeys() {}

  static List<KeyIdiom> listIdioms() {
    return Stream.of(
            ValueKeyIdioms.listIdioms(),
            IndirectKeyIdioms.listIdioms(),
            InheritedKeyIdioms.listIdioms(),
            SiblingKeyIdioms.listIdioms(),
            LibraryKeyIdioms.listIdioms())
        .flatMap(List::stream)
        .toList();
  }

  public static List<Object> generateKeys(long seed, int keysPerIdiom) {
    return listIdioms().stream()
        .flatMap(idiom -> idiom.generateKeys(seed, keysPerIdiom).stream())
        .toList();
  }
}
