package dev.picket.cli;

/** The parts of an element of {@code PicketManager.instances()}. */
record InstanceName(String id, String process) {
  static InstanceName parse(String name) {
    String[] parts = name.split(" ", 2);
    return new InstanceName(parts[0], parts.length == 2 ? parts[1] : "");
  }
}
