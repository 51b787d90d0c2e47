/** Fixtures, recording callbacks and asynchronous helpers for the contract tests. */
@NullMarked
package dev.picket.contract.support;

import org.jspecify.annotations.NullMarked;
