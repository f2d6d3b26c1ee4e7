/**
 * Spring Data Redis's blocking and reactive driver interfaces on this client. Start with {@link
 * io.arknet.redis.data.ArknetConnectionFactory}.
 */
@NullMarked
package io.arknet.redis.data;

import org.jspecify.annotations.NullMarked;
