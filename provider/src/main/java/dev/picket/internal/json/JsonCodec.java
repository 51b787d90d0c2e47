package dev.picket.internal.json;

import dev.picket.ValueCodec;
import dev.picket.internal.serial.ClassResolver;
import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.DepthLimit;
import dev.picket.internal.serial.PojoDescriptors;
import java.io.OutputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/**
 * The {@code json} codec. It maps fields itself, because Jackson's data binding omits those without
 * a getter and changes the classes of numbers and collections, and since its versions are tied to
 * the annotations that the application's framework provides.
 */
public final class JsonCodec implements ValueCodec {
  public static final String NAME = "json";

  /** One object takes up to three levels: its tag, a map's array, and a pair in that array. */
  private static final int MAX_NESTING_DEPTH = 3 * (DepthLimit.MAX_DEPTH + 1);

  private final JsonFactory factory;
  private final TypeBindings bindings;
  private final TypeBinding root;

  /** Creates the codec for values that are declared as {@code Object}. */
  public JsonCodec(ClassResolver classes, PojoDescriptors pojoDescriptors) {
    this(createFactory(), new TypeBindings(classes, pojoDescriptors), Object.class);
  }

  private JsonCodec(JsonFactory factory, TypeBindings bindings, Class<?> valueType) {
    this.factory = factory;
    this.bindings = bindings;
    root = TypeBinding.ofRoot(valueType, bindings);
  }

  /** Returns the codec for a cache whose values are declared as {@code valueType}. */
  public JsonCodec withValueType(Class<?> valueType) {
    return new JsonCodec(factory, bindings, valueType);
  }

  @Override
  public void encode(Object value, OutputStream out) throws CodecException {
    try (var generator = factory.createGenerator(ObjectWriteContext.empty(), out)) {
      new JsonWriter(generator).writeRoot(value, root);
    } catch (JacksonException e) {
      throw e.getCause() instanceof CodecException cause ? cause : createFailure(e);
    }
  }

  @Override
  public Object decode(byte[] bytes, ClassLoader loader) throws CodecException {
    try (var parser = factory.createParser(ObjectReadContext.empty(), bytes)) {
      return new JsonReader(parser).readRoot(root);
    } catch (JacksonException e) {
      throw createFailure(e);
    }
  }

  private static CodecException createFailure(JacksonException cause) {
    var failure = new CodecException("its JSON is invalid: " + cause.getOriginalMessage());
    failure.initCause(cause);
    return failure;
  }

  private static JsonFactory createFactory() {
    return JsonFactory.builder()
        .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.AUTO_CLOSE_CONTENT)
        // Escaping each surrogate preserves a string that is not well-formed UTF-16.
        .disable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
        .disable(TokenStreamFactory.Feature.CHARSET_DETECTION)
        // Map keys are property names, and may collide.
        .disable(TokenStreamFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
        .streamReadConstraints(
            StreamReadConstraints.builder().maxNestingDepth(MAX_NESTING_DEPTH).build())
        .streamWriteConstraints(
            StreamWriteConstraints.builder().maxNestingDepth(MAX_NESTING_DEPTH).build())
        .build();
  }
}
