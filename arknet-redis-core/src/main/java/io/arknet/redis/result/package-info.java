/** Records that typed commands return. */
@NullMarked
package io.arknet.redis.result;

import org.jspecify.annotations.NullMarked;
