package dev.picket.internal.jcache;

/** Holds {@link Null}, whose binary name is in stored rows and must not change. */
final class Methods {
  /** The stored form of a cached method's null result. */
  enum Null {
    RESULT
  }

  private Methods() {}
}
