package dev.picket.testkit;

/** The user name and password for a test server. */
record Credentials(String user, String password) {}
