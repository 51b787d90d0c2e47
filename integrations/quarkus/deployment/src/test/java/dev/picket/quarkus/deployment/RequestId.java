package dev.picket.quarkus.deployment;

import jakarta.enterprise.context.RequestScoped;
import java.util.UUID;

@RequestScoped
class RequestId {
  private final String value = UUID.randomUUID().toString();

  String getValue() {
    return value;
  }
}
