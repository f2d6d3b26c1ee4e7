/**
 * Servers for tests: {@link io.arknet.redis.testkit.RedisServer} runs a real Redis or Valkey, and
 * {@link io.arknet.redis.testkit.ScriptedServer} sends bytes that a real one will not.
 */
@NullMarked
package io.arknet.redis.testkit;

import org.jspecify.annotations.NullMarked;
