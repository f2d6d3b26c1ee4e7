/** Turns the TLS options into engines, with the JDK alone. Not part of the public API. */
@NullMarked
package io.arknet.redis.internal.tls;

import org.jspecify.annotations.NullMarked;
