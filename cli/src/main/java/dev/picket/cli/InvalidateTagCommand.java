package dev.picket.cli;

import dev.picket.EntryOptions;
import dev.picket.internal.jcache.AdminClient;
import dev.picket.internal.util.Throwables;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "invalidate-tag",
    description = "Invalidates the entries that have a tag, in all caches.")
final class InvalidateTagCommand extends AbstractCommand {
  @Parameters(paramLabel = "TAG", description = "The tag, such as tenant:7.")
  private String tag = "";

  @Mixin private final Confirmation confirmation = new Confirmation();

  @Override
  Result run(Context context) {
    try {
      var _ = EntryOptions.defaults().withTags(tag);
    } catch (IllegalArgumentException e) {
      throw new CommandException(ExitCode.USAGE, Throwables.getMessage(e));
    }
    try (AdminClient client = context.openClientForRows()) {
      String target = "tag '%s' of namespace '%s'".formatted(tag, context.getNamespace());
      if (!client.hasTagVersion(tag)) {
        throw new CommandException(ExitCode.NEGATIVE_RESULT, "No valid entry has the " + target);
      }
      confirmation.requireYes(context, "Invalidate all entries with the " + target + "?");
      context.progress().setStep("Invalidating " + target);
      client.manager.invalidateTag(tag);
      return Result.ofLine(ExitCode.OK, Map.of("tag", tag), "Invalidated " + target);
    }
  }
}
