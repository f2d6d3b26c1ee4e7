/** Commands as values: arguments, keys, traits and decoding. Knows nothing of connections. */
@NullMarked
package io.arknet.redis.internal.command;

import org.jspecify.annotations.NullMarked;
