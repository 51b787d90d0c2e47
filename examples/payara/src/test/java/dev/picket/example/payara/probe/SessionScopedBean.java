package dev.picket.example.payara.probe;

import jakarta.enterprise.context.SessionScoped;
import java.io.Serializable;
import javax.cache.annotation.CacheResult;

/** Deploys only if the interceptor can be passivated with it. */
@SessionScoped
public class SessionScopedBean implements Serializable {
  private static final long serialVersionUID = 1;

  @CacheResult
  public String getGreeting() {
    return "Hello";
  }
}
