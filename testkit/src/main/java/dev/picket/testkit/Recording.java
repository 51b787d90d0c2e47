package dev.picket.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;

/**
 * Records the requests that a {@link FaultProxy} forwards, on all its connections, until closed.
 */
public final class Recording implements AutoCloseable {
  private final ByteArrayOutputStream requests = new ByteArrayOutputStream();
  private final Consumer<Recording> onClose;

  Recording(Consumer<Recording> onClose) {
    this.onClose = onClose;
  }

  /** Returns the bytes sent to the server, decoded as ISO 8859-1. */
  public String getRequests() {
    return requests.toString(ISO_8859_1);
  }

  void add(byte[] bytes) {
    requests.writeBytes(bytes);
  }

  @Override
  public void close() {
    onClose.accept(this);
  }
}
