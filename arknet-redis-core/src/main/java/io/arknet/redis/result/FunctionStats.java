package io.arknet.redis.result;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state of the server's functions.
 *
 * @param running the function that has made the server busy, if any
 * @param engines what is loaded, by the engine's name, such as {@code LUA}
 */
public record FunctionStats(@Nullable Running running, Map<String, Engine> engines) {
    /** A function that has not returned yet. */
    public record Running(String name, Duration duration) {}

    /** How many libraries and functions an engine holds. */
    public record Engine(long libraries, long functions) {}
}
