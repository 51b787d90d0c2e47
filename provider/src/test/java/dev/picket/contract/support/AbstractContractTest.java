package dev.picket.contract.support;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;

/** Base class of tests that run once for each selected {@link Deployment}. */
@Timeout(
    value = 25,
    threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // below the lock timeout of 30 s
public abstract class AbstractContractTest {
  public @Parameter Deployment deployment;
  public CacheFixture fixture;

  @BeforeEach
  void openFixture() {
    fixture = new CacheFixture(deployment);
    // The first call starts the servers, which must not count against a test's timeout.
    fixture.getManagerA();
    fixture.getManagerB();
  }

  @AfterEach
  void closeFixture() {
    fixture.close();
  }

  @AfterAll
  static void closeManagers() {
    CacheFixture.closeCommonManagers();
  }
}
