package dev.picket.testkit;

/** The direction of traffic through a proxy. */
enum Direction {
  REQUEST,
  REPLY
}
