package dev.picket.examples.harness;

/** The results of one program. */
interface Report {
  String formatText();

  /** Whether every value and count was correct. Timings are not checked. */
  boolean isCorrect();
}
