package dev.picket.quarkus.deployment;

import io.quarkus.cache.CacheResult;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.UUID;

/** {@link DevModeTest} edits this file's text. */
@Path("/")
public class GreetingResource {
  record Greeting(String text, UUID callId) {}

  @CacheResult(cacheName = "greetings")
  Greeting createGreeting() {
    return new Greeting("hello", UUID.randomUUID());
  }

  @GET
  public String get() {
    return createGreeting().toString();
  }
}
