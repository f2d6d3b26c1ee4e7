/** Lends connections to one borrower at a time. */
@NullMarked
package io.arknet.redis.internal.pool;

import org.jspecify.annotations.NullMarked;
