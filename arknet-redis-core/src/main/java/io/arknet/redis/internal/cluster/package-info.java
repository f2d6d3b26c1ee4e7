/**
 * Redis Cluster: how a call gets to its slot's node. Start at {@code ClusterCall}, which follows a {@code MOVED}. The
 * slot map is in the {@code topology} package.
 */
@NullMarked
package io.arknet.redis.internal.cluster;

import org.jspecify.annotations.NullMarked;
