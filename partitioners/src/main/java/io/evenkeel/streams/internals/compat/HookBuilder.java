package io.evenkeel.streams.internals.compat;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** Builds {@link CommitHook}s, which have neither contents nor a changelog. */
record HookBuilder(String name) implements StoreBuilder<CommitHook> {
  private static final Class<?>[] INTERFACES = {
    CommitHook.class, Reflection.type("state.internals.CachedStateStore")
  };

  @Override
  public CommitHook build() {
    return (CommitHook)
        Proxy.newProxyInstance(CommitHook.class.getClassLoader(), INTERFACES, new Hook(name));
  }

  @Override
  public StoreBuilder<CommitHook> withCachingEnabled() {
    return this;
  }

  @Override
  public StoreBuilder<CommitHook> withCachingDisabled() {
    return this;
  }

  @Override
  public StoreBuilder<CommitHook> withLoggingEnabled(Map<String, String> config) {
    return this;
  }

  @Override
  public StoreBuilder<CommitHook> withLoggingDisabled() {
    return this;
  }

  @Override
  public Map<String, String> logConfig() {
    return Map.of();
  }

  @Override
  public boolean loggingEnabled() {
    return false;
  }

  private static final class Hook implements InvocationHandler {
    private final String name;
    private Runnable action = () -> {};
    private boolean open;

    Hook(String name) {
      this.name = name;
    }

    @Override
    public @Nullable Object invoke(Object store, Method method, Object[] arguments)
        throws Throwable {
      switch (method.getName()) {
        case "beforeCommit" -> action = (Runnable) arguments[0];
        case "flushCache" -> action.run();
        case "init" -> {
          ((StateStoreContext) arguments[0]).register((StateStore) arguments[1], (k, v) -> {});
          open = true;
        }
        case "close" -> {
          action = () -> {};
          open = false;
        }
        case "flush", "clearCache" -> {}
        default -> {
          return answer(store, method, arguments);
        }
      }
      return null;
    }

    private @Nullable Object answer(Object store, Method method, Object[] arguments)
        throws Throwable {
      return switch (method.getName()) {
        case "name", "toString" -> name;
        case "isOpen" -> open;
        case "persistent", "setFlushListener" -> false;
        case "equals" -> store == arguments[0];
        case "hashCode" -> hashCode();
        default -> InvocationHandler.invokeDefault(store, method, arguments);
      };
    }
  }
}
