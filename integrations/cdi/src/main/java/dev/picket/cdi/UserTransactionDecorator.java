package dev.picket.cdi;

import jakarta.annotation.Priority;
import jakarta.decorator.Decorator;
import jakarta.decorator.Delegate;
import jakarta.inject.Inject;
import jakarta.interceptor.Interceptor;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.SystemException;
import jakarta.transaction.UserTransaction;
import java.io.Serializable;

/** Records the start of each transaction that an injected {@link UserTransaction} begins. */
@Decorator
@Priority(Interceptor.Priority.PLATFORM_AFTER)
@SuppressWarnings("serial") // The container injects serializable proxies.
abstract class UserTransactionDecorator implements UserTransaction, Serializable {
  private static final long serialVersionUID = 1;

  @Inject @Delegate UserTransaction delegate;
  @Inject PicketExtension extension;

  @Override
  public void begin() throws NotSupportedException, SystemException {
    delegate.begin();
    extension.recordTransactionStart();
  }
}
