package dev.picket.internal.cluster;

/** Gives tests in other packages the source and the digest of a script. */
public final class Scripts {
  private Scripts() {}

  public static String getSource(Script script) {
    return script.lua.source();
  }

  /** Returns the text that identifies the calls of {@code script} in requests to Redis. */
  public static String getSha1(Script script) {
    return script.lua.sha1();
  }
}
