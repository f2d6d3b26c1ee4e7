/** The records behind the API's status interfaces. Callers cannot construct or destructure them, so they can grow. */
@NullMarked
package io.arknet.redis.internal.status;

import org.jspecify.annotations.NullMarked;
