package dev.picket.internal.cql.compat;

/**
 * Netty 4.2 registers a Flight Recorder listener and never removes it. If an application bundles
 * Netty, the listener retains its class loader after undeployment.
 */
final class NettyInitializer {
  private static final String JFR_PROPERTY = "io.netty.jfr.enabled";

  private static boolean initialized;

  private NettyInitializer() {}

  /** Initializes a bundled Netty without JFR events, unless {@code JFR_PROPERTY} is set. */
  static synchronized void initializeWithoutJfr() {
    if (initialized || System.getProperty(JFR_PROPERTY) != null) {
      return;
    }
    initialized = true;
    try {
      String className = "io.netty.util.internal.PlatformDependent";
      ClassLoader loader =
          Class.forName(className, false, NettyInitializer.class.getClassLoader()).getClassLoader();
      if (!ClassLoader.getSystemClassLoader().equals(loader)) {
        System.setProperty(JFR_PROPERTY, "false");
        Class.forName(className, true, loader);
      }
    } catch (ClassNotFoundException _) {
      // The driver uses a shaded Netty.
    } finally {
      System.clearProperty(JFR_PROPERTY);
    }
  }
}
