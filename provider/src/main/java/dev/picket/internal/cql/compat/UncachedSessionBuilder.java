package dev.picket.internal.cql.compat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.context.DriverContext;
import com.datastax.oss.driver.api.core.cql.PrepareRequest;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.session.ProgrammaticArguments;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.api.core.type.reflect.GenericType;
import com.datastax.oss.driver.internal.core.config.typesafe.DefaultDriverConfigLoader;
import com.datastax.oss.driver.internal.core.context.DefaultDriverContext;
import com.datastax.oss.driver.internal.core.context.InternalDriverContext;
import com.datastax.oss.driver.internal.core.cql.CqlPrepareAsyncProcessor;
import com.datastax.oss.driver.internal.core.cql.CqlPrepareHandler;
import com.datastax.oss.driver.internal.core.cql.CqlPrepareSyncProcessor;
import com.datastax.oss.driver.internal.core.cql.CqlRequestAsyncProcessor;
import com.datastax.oss.driver.internal.core.session.DefaultSession;
import com.datastax.oss.driver.internal.core.session.RequestProcessorRegistry;
import com.datastax.oss.driver.internal.core.type.codec.registry.CachingCodecRegistry;
import com.datastax.oss.driver.internal.core.type.codec.registry.CodecRegistryConstants;
import com.typesafe.config.Config;
import java.util.Arrays;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Builds sessions without the driver's statement cache and codec cache, which its public API cannot
 * disable. The first logs a line per reconnection attempt; both use {@code sun.misc.Unsafe}, which
 * causes JVM warnings.
 */
public final class UncachedSessionBuilder extends CqlSessionBuilder {
  public UncachedSessionBuilder(Config config) {
    NettyInitializer.initializeWithoutJfr();
    withConfigLoader(new DefaultDriverConfigLoader(() -> config, false));
    withCodecRegistry(new UncachedCodecRegistry());
  }

  /** In Scylla's driver, the inherited method also prints a banner to standard output. */
  @Override
  public CompletionStage<CqlSession> buildAsync() {
    return buildDefaultSessionAsync();
  }

  @Override
  protected DriverContext buildContext(DriverConfigLoader loader, ProgrammaticArguments arguments) {
    return new DefaultDriverContext(loader, arguments) {
      @Override
      protected RequestProcessorRegistry buildRequestProcessorRegistry() {
        var prepare = new UncachedPrepareProcessor();
        return new RequestProcessorRegistry(
            getSessionName(),
            new CqlRequestAsyncProcessor(),
            prepare,
            new CqlPrepareSyncProcessor(prepare));
      }
    };
  }

  private static final class UncachedPrepareProcessor extends CqlPrepareAsyncProcessor {
    @Override
    public CompletionStage<PreparedStatement> process(
        PrepareRequest request,
        DefaultSession session,
        InternalDriverContext context,
        String logPrefix) {
      return new CqlPrepareHandler(request, session, context, logPrefix) {}.handle();
    }
  }

  private static final class UncachedCodecRegistry extends CachingCodecRegistry {
    UncachedCodecRegistry() {
      super(
          "picket-cql",
          Arrays.stream(CodecRegistryConstants.PRIMITIVE_CODECS)
              .map(codec -> codec.equals(TypeCodecs.TEXT) ? new TextCodec() : codec)
              .toArray(TypeCodec<?>[]::new));
    }

    @Override
    protected TypeCodec<?> getCachedCodec(
        @Nullable DataType cqlType, @Nullable GenericType<?> javaType, boolean isJavaCovariant) {
      return createCodec(cqlType, javaType, isJavaCovariant);
    }
  }
}
