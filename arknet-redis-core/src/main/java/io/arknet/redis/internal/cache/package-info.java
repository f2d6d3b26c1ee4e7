/** Serves reads from memory, and forgets them when the server says so. */
@NullMarked
package io.arknet.redis.internal.cache;

import org.jspecify.annotations.NullMarked;
