package dev.picket.production;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.ObjectStreamClass;
import java.lang.ref.WeakReference;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;

/**
 * A main class that deploys {@link DeployedApplication} repeatedly, each time in a new class
 * loader, as an application server does. It prints the durations, then the leaked threads and the
 * number of leaked class loaders.
 */
final class RedeployingContainer {
  /** The location of Picket's jars. */
  enum Layout {
    /** In the server, for all applications. */
    SHARED,
    /** In each application. */
    BUNDLED,
    /** In the server, and the application is never closed. */
    ABANDONED
  }

  private RedeployingContainer() {}

  /** The arguments are the layout, the number of deployments, and Picket's class path. */
  static void main(String[] args) throws Exception {
    var layout = Layout.valueOf(args[0]);
    URL[] application = parseClassPath(System.getProperty("java.class.path"));
    URL[] bundle =
        parseClassPath(args[2] + File.pathSeparator + System.getProperty("java.class.path"));
    var server = new URLClassLoader(parseClassPath(args[2]), ClassLoader.getPlatformClassLoader());
    if (layout == Layout.ABANDONED) {
      deploy(new URLClassLoader(application, server));
      System.out.println("deployed");
      return;
    }

    Set<Thread> initialThreads = Thread.getAllStackTraces().keySet();
    List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
    List<Long> millis = new ArrayList<>();
    for (int i = 0; i < Integer.parseInt(args[1]); i++) {
      long start = System.nanoTime();
      loaders.add(
          layout == Layout.SHARED
              ? deployAndUndeploy(application, server)
              : deployAndUndeploy(bundle, server.getParent()));
      millis.add((System.nanoTime() - start) / 1_000_000);
    }
    System.out.println(millis.stream().map(String::valueOf).collect(joining(" ")));

    for (int i = 0;
        i < 40 && (!listNewThreads(initialThreads).isEmpty() || countReachable(loaders) > 0);
        i++) {
      Thread.sleep(400);
      System.gc();
      Thread.sleep(100);
      System.gc();
      // The JDK evicts stale ObjectStreamClass cache entries only on the next lookup.
      var _ = ObjectStreamClass.lookup(ArrayList.class);
    }
    System.out.println(listNewThreads(initialThreads));
    System.out.println(countReachable(loaders));
    // Keeps running, so that the test can check which connections are still open.
    System.in.readAllBytes();
  }

  private static WeakReference<ClassLoader> deployAndUndeploy(URL[] urls, ClassLoader parent)
      throws Exception {
    try (var loader = new URLClassLoader(urls, parent);
        var _ = deploy(loader)) {
      return new WeakReference<>(loader);
    } finally {
      Thread.currentThread().setContextClassLoader(null);
    }
  }

  @SuppressWarnings("unchecked")
  private static AutoCloseable deploy(ClassLoader loader) throws ReflectiveOperationException {
    Thread.currentThread().setContextClassLoader(loader);
    Object application =
        loader
            .loadClass("dev.picket.production.DeployedApplication")
            .getConstructor()
            .newInstance();
    return ((Function<Properties, AutoCloseable>) application).apply(new Properties());
  }

  private static long countReachable(List<WeakReference<ClassLoader>> loaders) {
    return loaders.stream().filter(loader -> !loader.refersTo(null)).count();
  }

  /** Excludes the JDK's permanent threads that support virtual threads. */
  private static List<String> listNewThreads(Set<Thread> initialThreads) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !initialThreads.contains(thread))
        .map(Thread::getName)
        .filter(name -> !name.matches("ForkJoinPool.*|VirtualThread-.*|.*Poller.*"))
        .toList();
  }

  private static URL[] parseClassPath(String classPath) throws MalformedURLException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return urls.toArray(URL[]::new);
  }
}
