/** Immutable options and ranges that typed commands take. */
@NullMarked
package io.arknet.redis.args;

import org.jspecify.annotations.NullMarked;
