package dev.picket.internal.cql.compat;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.ProtocolVersion;
import com.datastax.oss.driver.api.core.data.ByteUtils;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.internal.core.type.codec.StringCodec;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes CQL {@code text} without thread-locals. The driver's codec sets one on each calling
 * thread, which retains the class loader of an undeployed application that bundles the driver.
 */
final class TextCodec extends StringCodec {
  TextCodec() {
    super(DataTypes.TEXT, UTF_8);
  }

  @Override
  public @Nullable ByteBuffer encode(@Nullable String text, ProtocolVersion version) {
    return text == null ? null : ByteBuffer.wrap(text.getBytes(UTF_8));
  }

  @Override
  public @Nullable String decode(@Nullable ByteBuffer bytes, ProtocolVersion version) {
    return bytes == null ? null : new String(ByteUtils.getArray(bytes), UTF_8);
  }
}
