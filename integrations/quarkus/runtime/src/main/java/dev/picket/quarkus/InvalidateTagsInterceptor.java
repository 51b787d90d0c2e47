package dev.picket.quarkus;

import static java.util.Objects.requireNonNull;

import dev.picket.quarkus.InvalidationScope.TagsTarget;
import io.quarkus.cache.CacheManager;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs between the security interceptors and {@code @Transactional}, as a clear does. */
@InvalidateTags({})
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 191)
public final class InvalidateTagsInterceptor extends AbstractInvalidationInterceptor {
  private final QuarkusTags tags;

  InvalidateTagsInterceptor(CacheManager caches, QuarkusTags tags) {
    super(caches);
    this.tags = tags;
  }

  @AroundInvoke
  public @Nullable Object intercept(InvocationContext call) throws Exception {
    List<String> names =
        requireNonNull(MethodTags.of(call.getMethod()).invalidatedTags())
            .expandTags(call.getParameters());
    boolean suspendsTransaction = suspendsTransaction(call, tags.getTransactions());
    return invalidateAround(call, List.of(new TagsTarget(tags, names, suspendsTransaction)));
  }
}
