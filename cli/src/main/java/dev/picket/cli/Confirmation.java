package dev.picket.cli;

import java.util.function.Predicate;
import picocli.CommandLine.Option;

/** The option and the question of a command that deletes. */
final class Confirmation {
  @Option(
      names = {"-y", "--yes"},
      description = "Deletes without asking.")
  private boolean confirmed;

  /** Throws unless the operator answers {@code question} with yes. */
  void requireYes(AbstractCommand.Context context, String question) {
    requireAnswer(context, question + " [y/N]", answer -> answer.strip().matches("(?i)y|yes"));
  }

  /** Throws unless {@code isConsent} accepts the operator's answer to {@code prompt}. */
  void requireAnswer(AbstractCommand.Context context, String prompt, Predicate<String> isConsent) {
    if (confirmed) {
      return;
    }
    context.progress().setStep(null);
    String answer = context.terminal().readAnswer(prompt);
    if (answer == null) {

      throw new CommandException(
          ExitCode.NOT_CONFIRMED,
          "There is no answer on standard input, so nothing was deleted. Pass --yes to skip the question");
    }
    if (!isConsent.test(answer)) {
      throw new CommandException(ExitCode.NOT_CONFIRMED, "Not confirmed, so nothing was deleted");
    }
  }
}
