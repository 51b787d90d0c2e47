package dev.picket;

import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import javax.cache.configuration.Factory;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.expiry.ExpiryPolicy;
import org.jspecify.annotations.Nullable;

/**
 * An expiry policy with two deadlines, both of which a write restarts.
 *
 * @param soft the age at which an entry is refreshed, while readers still get it
 * @param hard the age past which it is never served
 */
public record SoftHardExpiryPolicy(Duration soft, Duration hard)
    implements ExpiryPolicy, Serializable {

  /** Checks that {@code 0 < soft <= hard}. */
  public SoftHardExpiryPolicy {
    if (!soft.isPositive() || soft.compareTo(hard) > 0) {
      throw new IllegalArgumentException(
          "The soft TTL (%s) must be above zero and at most the hard TTL (%s)"
              .formatted(soft, hard));
    }
  }

  /** Returns a factory for {@code MutableConfiguration.setExpiryPolicyFactory}. */
  public static Factory<ExpiryPolicy> factoryOf(Duration soft, Duration hard) {
    return new FactoryBuilder.SingletonFactory<>(new SoftHardExpiryPolicy(soft, hard));
  }

  @Override
  public javax.cache.expiry.Duration getExpiryForCreation() {
    return new javax.cache.expiry.Duration(
        TimeUnit.MILLISECONDS, TimeUnit.MILLISECONDS.convert(hard));
  }

  @Override
  public javax.cache.expiry.@Nullable Duration getExpiryForAccess() {
    return null;
  }

  @Override
  public javax.cache.expiry.Duration getExpiryForUpdate() {
    return getExpiryForCreation();
  }
}
