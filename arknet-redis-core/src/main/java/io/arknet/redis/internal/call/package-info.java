/** Turns commands and batches into requests, for every view. Knows nothing of where they go. */
@NullMarked
package io.arknet.redis.internal.call;

import org.jspecify.annotations.NullMarked;
