package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A runaway recursion overflows its stack somewhere inside a call, and harms nobody else. */
class StackOverflowTest extends FaultScenario {
    private static final int SMALL_STACK = 160 * 1024;
    private static final int OVERFLOWS = 16;

    enum Call {
        SYNC,
        ASYNC,
        CANCEL,
        PIPELINE,
        LEASE,
        CLEAN_LEASE
    }

    @ParameterizedTest
    @EnumSource
    void everyReplyStillGoesToItsOwnCallerAndNothingIsLeftPending(Call kind) throws Exception {
        RedisClient client = connect();
        ResetPolicy policy = kind == Call.CLEAN_LEASE ? ResetPolicy.WHEN_DIRTY : ResetPolicy.ALWAYS;
        RedisPool pool = pool(target(), poolOptions().maxConnections(2).resetPolicy(policy));
        List<String> wrong = new CopyOnWriteArrayList<>();
        Consumer<String> echo = text -> echo(kind, client, pool, text, reply -> {
            if (!reply.equals(text)) {
                wrong.add(reply);
            }
        });
        // A class whose initializer overflows is unusable for good, in any library.
        IntStream.range(0, 20).forEach(i -> echo.accept("warm"));

        for (int round = 0; round < OVERFLOWS; round++) {
            int padding = round;
            FutureTask<Void> runaway = new FutureTask<>(() -> pad(padding, () -> callNearTheLimit(echo, 0)), null);
            new Thread(null, runaway, "runaway", SMALL_STACK).start();
            runaway.get();
            String own = "bystander " + round;
            assertThat(client.sync().echo(own)).isEqualTo(own);
            try (Lease lease = pool.acquire()) {
                assertThat(lease.sync().echo(own)).isEqualTo(own);
            }
        }

        assertThat(wrong).isEmpty();
        awaitEmptyBudget(client);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback checks the reply.
    private static void echo(Call kind, RedisClient client, RedisPool pool, String text, Consumer<String> check) {
        switch (kind) {
            case SYNC -> check.accept(client.sync().echo(text));
            case ASYNC -> client.async().echo(text).thenAccept(check);
            case CANCEL -> client.async().echo(text).cancel(false);
            case PIPELINE ->
                check.accept(client.callAll(List.of(Command.of("PING"), Command.of("ECHO", text)))
                        .get(1)
                        .asString());
            case LEASE, CLEAN_LEASE -> {
                try (Lease lease = pool.acquire()) {
                    check.accept(lease.sync().echo(text));
                }
            }
        }
    }

    /** Recurses until the stack overflows, then calls from each frame on the way back until one call has room. */
    @SuppressWarnings("InfiniteRecursion") // The overflow is the point.
    private static void callNearTheLimit(Consumer<String> call, int depth) {
        try {
            callNearTheLimit(call, depth + 1);
        } catch (StackOverflowError overflow) {
            call.accept(Integer.toString(depth));
        }
    }

    /** Shifts the frames, so that the overflows fall in other places. */
    private static void pad(int frames, Runnable action) {
        if (frames == 0) {
            action.run();
        } else {
            pad(frames - 1, action);
        }
    }
}
