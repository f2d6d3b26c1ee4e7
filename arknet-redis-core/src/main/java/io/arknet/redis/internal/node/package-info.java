/** One server: its connections, and replacing those that are lost. It knows of no other server. */
@NullMarked
package io.arknet.redis.internal.node;

import org.jspecify.annotations.NullMarked;
