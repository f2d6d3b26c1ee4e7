/** A small web service that shows the starter: the shared client for single commands, a lease for a transaction. */
@NullMarked
package io.arknet.redis.sample;

import org.jspecify.annotations.NullMarked;
