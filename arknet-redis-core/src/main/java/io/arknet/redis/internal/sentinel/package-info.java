/** Finds a primary through its sentinels, and follows it. To the other layers this is one more way to dial. */
@NullMarked
package io.arknet.redis.internal.sentinel;

import org.jspecify.annotations.NullMarked;
