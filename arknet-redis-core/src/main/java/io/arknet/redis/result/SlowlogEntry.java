package io.arknet.redis.result;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * A command that took longer than the server's {@code slowlog-log-slower-than}.
 *
 * @param id rises with each entry, until the server restarts
 * @param time when it ran, in whole seconds
 * @param arguments its name and arguments as UTF-8 text; the server shortens long ones and hides credentials
 * @param clientName empty if the client had none
 */
public record SlowlogEntry(
        long id, Instant time, Duration duration, List<String> arguments, String clientAddress, String clientName) {}
