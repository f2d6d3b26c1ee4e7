/** Which servers there are and which slots each serves, from a fixed address, from sentinels or from a cluster. */
@NullMarked
package io.arknet.redis.internal.topology;

import org.jspecify.annotations.NullMarked;
