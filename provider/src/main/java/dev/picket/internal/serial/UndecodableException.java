package dev.picket.internal.serial;

/** Thrown if stored bytes cannot be decoded in this JVM. */
public final class UndecodableException extends Exception {
  private static final long serialVersionUID = 1L;

  public UndecodableException(String reason) {
    super(reason);
  }

  public UndecodableException(Throwable cause) {
    super(cause instanceof CodecException ? cause.getMessage() : cause.toString(), cause);
  }
}
