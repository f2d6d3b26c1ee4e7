/** Bytes to replies and arguments to bytes. Knows nothing of sockets or commands. */
@NullMarked
package io.arknet.redis.internal.resp;

import org.jspecify.annotations.NullMarked;
