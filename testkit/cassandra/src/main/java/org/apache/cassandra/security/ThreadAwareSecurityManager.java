package org.apache.cassandra.security;

/**
 * Shadows Cassandra's class of this name, which installs a security manager and so cannot run on
 * Java 24 or later. It only sandboxes user-defined functions, which the test server has turned off.
 */
public final class ThreadAwareSecurityManager {
  private ThreadAwareSecurityManager() {}

  public static void install() {}

  public static boolean isSecuredThread() {
    return false;
  }
}
