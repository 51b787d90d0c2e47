package dev.picket.internal.serial;

import java.io.ObjectStreamException;

/** A check rejected a key or value during encoding or decoding. The message is shown to users. */
public final class CodecException extends ObjectStreamException {
  private static final long serialVersionUID = 1L;

  public CodecException(String reason) {
    super(reason);
  }
}
