package io.arknet.redis.result;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The state of a consumer in a group.
 *
 * @param pending how many entries it holds and has not acknowledged
 * @param idle the time since it last tried to read or claim (on Redis 7.0, since it last succeeded)
 * @param inactive the time since it last got an entry; null if it never did, and on Redis 7.0
 */
public record StreamConsumerInfo(
        String name, long pending, Duration idle, @Nullable Duration inactive) {}
