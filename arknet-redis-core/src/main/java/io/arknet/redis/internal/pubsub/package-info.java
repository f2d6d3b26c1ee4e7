/** Subscriptions: one connection for all of a client's, and a bounded buffer for each listener. */
@NullMarked
package io.arknet.redis.internal.pubsub;

import org.jspecify.annotations.NullMarked;
