package dev.picket.internal.store.shared;

import dev.picket.internal.store.Value;

/**
 * A value in its stored form for the near cache, and in its encoded form for the row.
 *
 * @param weight computed before the key is locked, since weighing may acquire the value's monitors
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and the bytes never change.
record SharedValue(Object storedValue, int weight, byte[] encoded) implements Value {}
