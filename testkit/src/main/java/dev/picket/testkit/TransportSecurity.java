package dev.picket.testkit;

/** The transport security that a server requires of its clients. */
enum TransportSecurity {
  PLAIN,
  TLS,
  MUTUAL_TLS
}
