package dev.picket.internal.read;

import static java.util.Objects.requireNonNull;

import dev.picket.EntryLoader;
import dev.picket.EntryOptions;
import dev.picket.internal.util.Lists;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import org.jspecify.annotations.Nullable;

/**
 * A source of missing values.
 *
 * @param options the options of every entry, unless {@code kind} is {@code ENTRY_LOADER}
 * @param onRefresh runs before {@code function} if the keys have entries, which it refreshes
 * @param function returns each key's value, or null where the system of record has none
 */
public record Loader(
    Kind kind,
    EntryOptions options,
    Runnable onRefresh,
    Function<List<Object>, List<@Nullable Object>> function) {
  /** What a loader calls. */
  public enum Kind {
    /** The cache's {@link CacheLoader}. Only its exceptions are wrapped. */
    CACHE_LOADER,
    /** The function argument of {@code get} or {@code getAll}. */
    FUNCTION,
    /** An {@link EntryLoader}, whose options are known only after the load. */
    ENTRY_LOADER,
    /** A cached method. It needs its caller's context, so a refresh runs in the caller's thread. */
    METHOD
  }

  /** One key's value, or null, and the options of its entry. */
  record Result(@Nullable Object value, EntryOptions options) {}

  public Loader {
    requireNonNull(options, "options");
  }

  public static Loader of(
      Kind kind, EntryOptions options, Function<Object, ? extends @Nullable Object> function) {
    return new Loader(
        kind, options, () -> {}, keys -> Lists.<Object, @Nullable Object>map(keys, function));
  }

  public static Loader of(EntryLoader<Object, ?> loader) {
    return of(
        Kind.ENTRY_LOADER,
        EntryOptions.defaults(),
        key -> {
          var context = new LoadContext();
          return new Result(loader.load(key, context), context.takeOptions());
        });
  }

  /** Returns a loader that makes one {@code loadAll} call for all keys. */
  public static Loader ofBulk(CacheLoader<Object, Object> loader) {
    return ofBulk(Kind.CACHE_LOADER, EntryOptions.defaults(), loader::loadAll);
  }

  /** Returns a loader that calls {@code function} once, with a set of keys that it may modify. */
  public static Loader ofBulk(
      EntryOptions options, Function<Set<Object>, ? extends @Nullable Map<?, ?>> function) {
    return ofBulk(Kind.FUNCTION, options, keys -> function.apply(new LinkedHashSet<>(keys)));
  }

  private static Loader ofBulk(
      Kind kind, EntryOptions options, Function<List<Object>, @Nullable Map<?, ?>> function) {
    return new Loader(
        kind,
        options,
        () -> {},
        keys -> {
          Map<?, ?> loaded = function.apply(keys);
          return Lists.<Object, @Nullable Object>map(
              keys, key -> loaded == null ? null : loaded.get(key));
        });
  }

  public Loader withOnRefresh(Runnable callback) {
    return new Loader(kind, options, callback, function);
  }

  /** Whether this loader says nothing about options, so that a refresh keeps the entry's. */
  boolean hasNoOptions() {
    return kind != Kind.ENTRY_LOADER && options.equals(EntryOptions.defaults());
  }

  List<Result> load(List<Object> keys) {
    try {
      List<Result> results = new ArrayList<>(keys.size());
      for (Object loaded : function.apply(keys)) {
        results.add(loaded instanceof Result result ? result : new Result(loaded, options));
      }
      return results;
    } catch (Exception e) {
      if (kind == Kind.CACHE_LOADER && !(e instanceof CacheLoaderException)) {
        throw new CacheLoaderException(e);
      }
      throw e;
    }
  }

  private static final class LoadContext implements EntryLoader.Context {
    private EntryOptions options = EntryOptions.defaults();
    private boolean returned;

    @Override
    public synchronized void setOptions(EntryOptions newOptions) {
      if (returned) {
        throw new IllegalStateException("Call setOptions before the loader returns");
      }
      options = requireNonNull(newOptions, "options");
    }

    synchronized EntryOptions takeOptions() {
      returned = true;
      return options;
    }
  }
}
