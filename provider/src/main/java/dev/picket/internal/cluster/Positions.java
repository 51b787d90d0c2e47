package dev.picket.internal.cluster;

import dev.picket.internal.store.FillCondition;
import java.util.Optional;

/**
 * For a mark: a position that each partition's epoch had reached, or none if it was unavailable.
 */
public record Positions(Partitioned<Optional<Fence>> fences) implements FillCondition.Fence {}
