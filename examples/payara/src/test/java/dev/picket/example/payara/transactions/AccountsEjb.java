package dev.picket.example.payara.transactions;

import jakarta.ejb.Stateless;
import java.util.concurrent.Callable;

/** Runs a body in a container-managed transaction. */
@Stateless
public class AccountsEjb {
  public void runInTransaction(Callable<?> body) throws Exception {
    body.call();
  }
}
