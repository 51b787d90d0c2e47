package dev.picket.example.payara.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import fish.payara.micro.PayaraMicroRuntime;
import fish.payara.micro.boot.PayaraMicroLauncher;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Runs Payara Micro. Reads one command per line of stdin, and prints one response line. */
public final class DeploymentConsole {
  private static final String NAME = "probe";

  private final PayaraMicroRuntime payara;
  private final List<WeakReference<ClassLoader>> loaders = new ArrayList<>();

  private DeploymentConsole(PayaraMicroRuntime payara) {
    this.payara = payara;
  }

  public static void main(String[] options) throws Exception {
    PrintStream responses = System.out;
    System.setOut(System.err);
    var console = new DeploymentConsole(PayaraMicroLauncher.create(options).getRuntime());
    var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    commands.lines().forEach(command -> responses.println(console.executeCommand(command)));
  }

  private Object executeCommand(String command) {
    return switch (command) {
      case "undeploy" -> {
        payara.undeploy(NAME);
        yield payara.getDeployedApplicationNames();
      }
      case "threads" -> getApplicationThreads().stream().map(Thread::getName).toList();
      case "loaders" -> {
        System.gc();
        yield loaders.stream().filter(loader -> !loader.refersTo(null)).count();
      }
      default -> deploy(new File(command));
    };
  }

  private Object deploy(File application) {
    payara.deploy(NAME, NAME, application);
    getApplicationThreads().stream()
        .filter(thread -> thread.getName().startsWith("picket-"))
        .map(Thread::getContextClassLoader)
        .distinct()
        .forEach(loader -> loaders.add(new WeakReference<>(loader)));
    return payara.getDeployedApplicationNames();
  }

  /** Returns Picket's threads, and those whose class or context class loader is a deployment's. */
  private List<Thread> getApplicationThreads() {
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    return threads.stream()
        .filter(thread ->
            thread.getName().startsWith("picket-")
                || isDeployed(thread.getContextClassLoader())
                || isDeployed(thread.getClass().getClassLoader()))
        .toList();
  }

  private boolean isDeployed(ClassLoader candidate) {
    return candidate != null && loaders.stream().anyMatch(loader -> loader.refersTo(candidate));
  }
}
