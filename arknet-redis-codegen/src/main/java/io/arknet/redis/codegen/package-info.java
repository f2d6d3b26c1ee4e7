/** The annotation processor that writes the core's views from its command definitions. */
@NullMarked
package io.arknet.redis.codegen;

import org.jspecify.annotations.NullMarked;
