/** Chooses the node for a client's request. */
@NullMarked
package io.arknet.redis.internal.routing;

import org.jspecify.annotations.NullMarked;
