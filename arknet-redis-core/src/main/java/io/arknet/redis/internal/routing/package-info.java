/** Chooses the connection for a client's request, and replaces connections that are lost. */
@NullMarked
package io.arknet.redis.internal.routing;

import org.jspecify.annotations.NullMarked;
