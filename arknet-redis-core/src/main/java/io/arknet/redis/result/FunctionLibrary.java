package io.arknet.redis.result;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A library of server-side functions.
 *
 * @param code its source, if that was asked for
 */
public record FunctionLibrary(
        String name,
        String engine,
        List<Member> functions,
        @Nullable String code) {
    /** One of the library's functions. */
    public record Member(String name, @Nullable String description, Set<String> flags) {}
}
