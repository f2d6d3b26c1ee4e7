package io.arknet.redis.chaos;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisPool;
import io.arknet.redis.support.DirectCalls;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * One thread's calls, with records that need no heap and next to no stack, so that they stay true when either runs
 * out. Each call is a script that appends the call's number to a list and returns it.
 */
final class FrugalCaller {
    enum Way {
        /** Not a script, so that a cluster too sends it on a direct socket. */
        PLAIN,
        SYNC,
        ASYNC,
        CANCELLED,
        PIPELINE,
        TRANSACTION,
        LEASE
    }

    static final Way[] WAYS = Way.values();

    private static final int MOST_CALLS = 1 << 17;
    private static final byte UNSURE = 0;
    private static final byte RAN = 1;
    private static final byte NOT_RUN = 2;

    private final String key;
    private final RedisClient client;
    private final RedisPool pool;
    private final byte[] told = new byte[MOST_CALLS];
    private final RedisFuture<?>[] futures = new RedisFuture<?>[MOST_CALLS];
    private int calls;
    private int settled;
    private int errors;
    private long lastLength;
    private Lease lease;
    private Object wrongReply;
    private RedisException failure;

    FrugalCaller(String key, RedisClient client, RedisPool pool) {
        this.key = key;
        this.client = client;
        this.pool = pool;
    }

    /** Returns once there is a direct socket for its next call. */
    void openDirectSocket(DirectCalls direct) {
        direct.repeatUntilCarried(() -> client.sync().exists(key));
    }

    void callEachWay() {
        for (Way way : WAYS) {
            call(way);
        }
    }

    /** Returns false if the stack or the heap ran out. */
    boolean call(Way way) {
        if (calls == MOST_CALLS) {
            return true;
        }
        int number = calls++;
        try {
            returnTheLease();
            settleWhatIsDone();
            run(way, number);
            return true;
        } catch (StackOverflowError | OutOfMemoryError exhausted) {
            errors++;
            return false;
        } catch (RedisException failed) {
            failure = failed;
            told[number] = failed.mayHaveRun() ? UNSURE : NOT_RUN;
            return true;
        }
    }

    private void run(Way way, int number) {
        var command = Step.appendAndEcho(key, number, replyTo(number));
        switch (way) {
            case PLAIN -> {
                long length = client.sync().rpush(key, Integer.toString(number));
                check(number, length > lastLength && length <= calls ? replyTo(number) : length);
                lastLength = length;
            }
            case SYNC -> check(number, client.call(command));
            case ASYNC, CANCELLED -> {
                RedisFuture<String> future = client.callAsync(command);
                futures[number] = future;
                if (way == Way.CANCELLED) {
                    future.cancel(false);
                }
            }
            case PIPELINE, TRANSACTION -> {
                var batch = way == Way.PIPELINE ? client.pipeline() : client.transaction();
                var result = batch.call(command);
                batch.execute();
                check(number, result.get());
            }
            case LEASE -> {
                lease = pool.acquire(key);
                check(number, lease.call(command));
                returnTheLease();
            }
        }
    }

    /** If the return is cut short, it is repeated before the next call, as an outer {@code finally} would. */
    private void returnTheLease() {
        if (lease != null) {
            lease.release();
            lease = null;
        }
    }

    private String replyTo(int number) {
        return key.concat(Integer.toString(number));
    }

    private void check(int number, Object reply) {
        told[number] = RAN;
        if (!replyTo(number).equals(reply)) {
            wrongReply = reply;
        }
    }

    /** Lets go of completed futures, which would fill the small heap. */
    private void settleWhatIsDone() {
        for (; settled < calls - 1 && (futures[settled] == null || futures[settled].isDone()); settled++) {
            if (futures[settled] != null) {
                settle(settled);
            }
        }
    }

    private void settle(int number) {
        RedisFuture<?> future = futures[number];
        if (future.isCompletedExceptionally()) {
            told[number] = future.mayHaveRun() ? UNSURE : NOT_RUN;
        } else {
            check(number, future.join());
        }
        futures[number] = null;
    }

    int errors() {
        return errors;
    }

    void assertEveryCallHasCompleted() {
        returnTheLease();
        await().atMost(ofSeconds(15))
                .untilAsserted(() -> assertThat(Arrays.stream(futures)
                                .filter(Objects::nonNull)
                                .filter(future -> !future.isDone())
                                .count())
                        .as("futures of %s that have not completed", key)
                        .isZero());
        for (int number = 0; number < calls; number++) {
            if (futures[number] != null) {
                settle(number);
            }
        }
    }

    void assertOutcomesWereTrue() {
        assertThat(wrongReply).as("another call's reply, given to %s", key).isNull();
        assertThat(calls).as("calls of %s", key).isLessThan(MOST_CALLS);
        List<String> ran = client.sync().lrange(key, 0, -1);
        int[] runs = new int[calls];
        ran.forEach(number -> runs[Integer.parseInt(number)]++);
        for (int number = 0; number < calls; number++) {
            assertThat(runs[number])
                    .as("runs of call %d of %s", number, key)
                    .isBetween(told[number] == RAN ? 1 : 0, told[number] == NOT_RUN ? 0 : 1);
        }
    }

    void assertNoCallFailed() {
        assertThat(failure).as("a failure of %s, which had room", key).isNull();
    }
}
