package dev.picket.hibernate;

import dev.picket.testkit.Servers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A writer and a reader on one database: two instances if they are shared, and otherwise one. */
record NodePair(Node writer, Node reader) implements AutoCloseable {

  enum Mode {
    LOCAL,
    SHARED
  }

  static NodePair open(Mode mode, String url, Map<?, ?> settings, List<Class<?>> entities) {
    Map<Object, Object> mergedSettings = new HashMap<>(settings);
    if (mode == Mode.SHARED) {
      mergedSettings.putAll(Servers.shared().settings());
    }
    var writer = new Node(url, mergedSettings, entities);
    return new NodePair(
        writer, mode == Mode.SHARED ? new Node(url, mergedSettings, entities) : writer);
  }

  @Override
  public void close() {
    reader.close();
    writer.close();
  }
}
