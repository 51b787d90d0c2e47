package dev.picket.cli;

import dev.picket.internal.jcache.AdminClient;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "drop",
    description =
        "Deletes a namespace's entries and its state in Redis. It fails while any instance is listed.")
final class DropCommand extends AbstractCommand {
  @Mixin private final Confirmation confirmation = new Confirmation();

  @Override
  Result run(Context context) {
    String namespace = context.getNamespace();
    try (AdminClient client = context.openClientForRows()) {
      client.namespace.checkUnused();
      confirmation.requireAnswer(
          context,
          "This deletes all of namespace '%s'. Type its name to confirm:".formatted(namespace),
          namespace::equals);
      context.progress().setStep("Scanning for caches");
      client.namespace.dropNamespace(
          cache -> context.progress().setStep("Deleting cache '%s'".formatted(cache)));
    }
    return Result.ofLine(
        ExitCode.OK, Map.of("namespace", namespace), "Dropped namespace '%s'".formatted(namespace));
  }
}
