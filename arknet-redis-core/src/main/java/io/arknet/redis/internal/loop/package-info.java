/** The IO thread, its clock and its shutdown. */
@NullMarked
package io.arknet.redis.internal.loop;

import org.jspecify.annotations.NullMarked;
