/** Every typed command, written once. The build generates the views from these methods and their Javadoc. */
@NullMarked
package io.arknet.redis.internal.definitions;

import org.jspecify.annotations.NullMarked;
