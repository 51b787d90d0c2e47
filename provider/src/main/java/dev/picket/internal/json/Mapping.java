package dev.picket.internal.json;

import dev.picket.internal.serial.CodecException;
import tools.jackson.core.JsonToken;

/** Converts the objects of one class to and from one JSON value, which has no type tag. */
interface Mapping {
  void write(Object value, JsonWriter out) throws CodecException;

  /** Reads the value that begins with {@code first}, a result of {@link JsonReader#beginValue}. */
  Object read(JsonToken first, JsonReader in) throws CodecException;
}
