package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.Command;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls made since {@code multi()}. Nothing is sent before {@code exec()}, so other threads share the connection. */
final class Transaction {
    private final List<Call<?>> calls = new ArrayList<>();

    void add(Call<?> call) {
        calls.add(call);
    }

    boolean isEmpty() {
        return calls.isEmpty();
    }

    /**
     * Throws what would keep it from being sent, such as a closed client or a server that is away. On a cluster, only its
     * own slot's primary matters.
     */
    void probe(CommandRunner runner, boolean onCluster) {
        Command<?> probe = COMMANDS.ping();
        if (onCluster) {
            probe = calls.stream()
                    .flatMap(call -> call.command().keyArguments().stream())
                    .findFirst()
                    .<Command<?>>map(key -> COMMANDS.exists(key).onPrimary())
                    .orElse(probe);
        }
        try {
            runner.call(probe);
        } catch (RedisException e) {
            // An ACL that refuses the probe may well allow the transaction.
            if (!(e instanceof ServerException refusal && refusal.error().startsWith("NOPERM"))) {
                throw Failures.translate(e);
            }
        }
    }

    /** The results, or null if it was empty or a watched key changed. The first command's error is thrown. */
    @Nullable
    List<@Nullable Object> run(CommandRunner runner) {
        RedisBatch<?, ?> batch = runner.transaction();
        List<Call.Outcome> outcomes = Call.addAll(calls, batch);
        if (batch.execute().aborted() || calls.isEmpty()) {
            return null;
        }
        List<@Nullable Object> results = new ArrayList<>(calls.size());
        outcomes.forEach(outcome -> outcome.addTo(results));
        return results;
    }
}
