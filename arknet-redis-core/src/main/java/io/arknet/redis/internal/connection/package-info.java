/** Admission, deadlines, the handshake and the reply queue of one socket. Knows nothing of reconnecting. */
@NullMarked
package io.arknet.redis.internal.connection;

import org.jspecify.annotations.NullMarked;
