package dev.picket;

/** A point in the history of a manager's caches. See {@link PicketCache#mark}. */
public interface Mark {}
