package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.loop.Alarm;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Commands that a server has refused without running them, waiting to go again in their first order. A send queue has
 * one for its connection, and a cluster one for each slot that is moving.
 *
 * <p>Each has keys, on which later commands must not pass it. Its owner sends nothing new on those, and lets it go again
 * once the pause is over and all that was in flight behind it has been refused too. If one of those has run instead, it
 * is {@linkplain #overtakenOn overtaken}, and its refusal is its answer.
 */
public final class RetryQueue<T> {
    private final Map<T, Collection<?>> waiting = new LinkedHashMap<>();
    private final Map<Object, Set<T>> byKey = new HashMap<>();
    /** When the pause is over, or 0. */
    private long notBefore;

    public void add(T command, Collection<?> keys) {
        waiting.put(command, keys);
        for (Object key : keys) {
            byKey.computeIfAbsent(key, same -> new LinkedHashSet<>()).add(command);
        }
    }

    /** Only the first pause counts, or a stream of refusals would put the retry off for ever. */
    public void pause(long now, long nanos) {
        if (nanos > 0 && notBefore == 0) {
            notBefore = now + nanos;
        }
    }

    /** Whether the pause is over. If it is not, this sets the alarm for its end. */
    public boolean isDue(long now, Alarm alarm) {
        if (now < notBefore) {
            alarm.ringBy(notBefore);
        }
        return now >= notBefore;
    }

    /** The commands are going again, and the next refusal starts a new pause. */
    public void endPause() {
        notBefore = 0;
    }

    public boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Whether any command here must not be passed. */
    boolean hasKeys() {
        return !byKey.isEmpty();
    }

    /** A view, in the order in which they came. */
    public Stream<T> stream() {
        return waiting.keySet().stream();
    }

    /** A copy, which is safe to walk while the queue changes. */
    public List<T> toList() {
        return List.copyOf(waiting.keySet());
    }

    /** Those that a command with these keys has passed by running. They stay here until they are removed. */
    public List<T> overtakenOn(Collection<?> keys) {
        return keys.stream()
                .flatMap(key -> byKey.getOrDefault(key, Set.of()).stream())
                .distinct()
                .toList();
    }

    /** The pause ends with the last one. It can be repeated if it throws, and also undoes an {@link #add} that threw. */
    public void remove(T command) {
        for (Object key : waiting.getOrDefault(command, List.of())) {
            byKey.computeIfPresent(key, (same, commands) -> {
                commands.remove(command);
                return commands.isEmpty() ? null : commands;
            });
        }
        waiting.remove(command);
        if (waiting.isEmpty()) {
            endPause();
        }
    }

    /** It allocates nothing. */
    void clear() {
        waiting.clear();
        byKey.clear();
        endPause();
    }
}
