package io.arknet.redis.data;

import io.arknet.redis.CommandRunner;
import io.arknet.redis.RedisBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls made since {@code multi()}. Nothing is sent before {@code exec()}, so other threads share the connection. */
final class Transaction {
    private final List<Call<?>> calls = new ArrayList<>();

    void add(Call<?> call) {
        calls.add(call);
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
