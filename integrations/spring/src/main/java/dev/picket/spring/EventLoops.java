package dev.picket.spring;

import io.netty.util.internal.ThreadExecutorMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;
import reactor.core.scheduler.Schedulers;

/** Detects the threads that must not block: Netty's event loops and Reactor's non-blocking ones. */
final class EventLoops {
  private static final boolean NETTY_PRESENT =
      isPresent("io.netty.util.internal.ThreadExecutorMap");
  private static final boolean REACTOR_PRESENT = isPresent("reactor.core.scheduler.Schedulers");

  private EventLoops() {}

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, EventLoops.class.getClassLoader());
  }

  static boolean isCurrentThread() {
    return (REACTOR_PRESENT && Schedulers.isInNonBlockingThread())
        || (NETTY_PRESENT && ThreadExecutorMap.currentExecutor() != null);
  }

  /** Returns null unless {@code type} is a reactive type, and Reactor is present. */
  static @Nullable ReactiveAdapter findAdapter(Class<?> type) {
    return REACTOR_PRESENT ? ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) : null;
  }
}
