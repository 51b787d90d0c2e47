package dev.picket.hibernate;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The key of an entity, collection or natural id entry. It is independent of the mapping, so two
 * releases of an application invalidate each other's entries.
 */
// Do not rename or move: the class and component names are in key digests and stored rows.
record DomainKey(String role, @Nullable String tenant, Object id) implements Serializable {}
