/** Finds a primary and its replicas, through sentinels or among listed servers. */
@NullMarked
package io.arknet.redis.internal.discovery;

import org.jspecify.annotations.NullMarked;
