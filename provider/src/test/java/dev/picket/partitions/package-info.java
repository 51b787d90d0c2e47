/** A namespace with several partitions, on one Redis and on a Redis Cluster. */
package dev.picket.partitions;
