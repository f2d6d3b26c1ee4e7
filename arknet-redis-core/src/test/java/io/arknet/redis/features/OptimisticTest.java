package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CONFLICT;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.ConflictException;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import io.arknet.redis.ServerException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OptimisticTest extends FeatureTest {
    private static final List<String> N = List.of("n");

    private final AtomicInteger attempts = new AtomicInteger();
    private RedisPool pool;

    @BeforeEach
    void createPool() {
        pool = clients.pool(server.url(), options -> options.maxConnections(1));
        redis.set("n", "0");
    }

    @Test
    void rivalsLoseNoUpdate() throws Exception {
        Codec<Integer> numbers = Codec.of(
                n -> Codec.utf8().encode("" + n),
                b -> Integer.valueOf(Codec.utf8().decode(b)));
        var optimistic =
                clients.pool(server.url(), options -> {}).optimistic(numbers).withMaxAttempts(1000);

        onThreads(
                4,
                () -> IntStream.range(0, 25)
                        .forEach(i -> optimistic.run(N, (reads, writes) -> writes.set("n", reads.get("n") + 1))));

        assertThat(redis.get("n")).isEqualTo("100");
    }

    @Test
    void aConflictRunsTheBodyAgainAndOnlyTheLastAttemptCounts() {
        Queued<Long> log = pool.optimistic().run(N, (reads, writes) -> {
            String seen = reads.get("n");
            if (attempts.incrementAndGet() < 3) {
                redis.incr("n");
            }
            return writes.rpush("log", seen);
        });

        assertThat(log.get()).isEqualTo(1);
        assertThat(redis.lrange("log", 0, -1)).containsExactly("2");
    }

    @Test
    void attemptsAreBounded() {
        RedisException failure = notRun(
                CONFLICT,
                () -> pool.optimistic().withMaxAttempts(3).run(N, (reads, writes) -> {
                    redis.incr("n");
                    return writes.incr("written");
                }));

        assertThat(failure).isInstanceOf(ConflictException.class).hasMessageContaining("3 attempts");
        assertThat(redis.get("n")).isEqualTo("3");
        assertThat(redis.get("written")).isNull();
    }

    @Test
    void aBodyThatOnlyReadsIsCheckedToo() {
        String seen = pool.optimistic().run(N, (reads, writes) -> {
            String value = reads.get("n");
            if (attempts.incrementAndGet() == 1) {
                redis.set("n", "changed");
            }
            return value;
        });

        assertThat(seen).isEqualTo("changed");
    }

    @Test
    void anUnknownOutcomeIsNotTriedAgain() {
        mayHaveRun(
                DISCONNECTED,
                () -> pool.optimistic().run(N, (reads, writes) -> {
                    attempts.incrementAndGet();
                    // The server closes the connection once the transaction has run, and its reply is too long to get
                    // out first.
                    writes.call(Command.of("CONFIG", "SET", "client-output-buffer-limit", "normal 1000 0 0"));
                    writes.call(Command.of("ECHO", "x".repeat(100_000)));
                    writes.call(Command.of("CONFIG", "SET", "client-output-buffer-limit", "normal 0 0 0"));
                    return writes.incr("n");
                }));

        assertThat(attempts).hasValue(1);
        assertThat(redis.get("n")).isEqualTo("1");
    }

    @Test
    void aWritesErrorIsThrownAndSaysThatTheOthersRan() {
        RedisException failure = mayHaveRun(
                SERVER_ERROR,
                () -> pool.optimistic().run(N, (reads, writes) -> {
                    writes.rpush("n", "not a list");
                    return writes.incr("n");
                }));

        assertThat(((ServerException) failure).prefix()).isEqualTo("WRONGTYPE");
        assertThat(failure).hasMessageContaining("other commands ran");
        assertThat(redis.get("n")).isEqualTo("1");
    }

    @Test
    void aBodyThatThrowsWritesNothingAndLeavesNoLeaseOrWatchBehind() {
        RuntimeException own = new UnsupportedOperationException();
        assertThatThrownBy(() -> pool.optimistic().run(N, (reads, writes) -> {
                    writes.incr("written");
                    throw own;
                }))
                .isSameAs(own);
        redis.incr("n");

        var once = pool.optimistic().withMaxAttempts(1);

        assertThat(once.run(List.of("written"), (reads, writes) -> writes.incr("written"))
                        .get())
                .isEqualTo(1);
    }

    @Test
    void itNeedsAKeyToWatchAndAnAttempt() {
        assertThatIllegalArgumentException().isThrownBy(() -> pool.optimistic().run(List.of(), (reads, writes) -> 1));
        assertThatIllegalArgumentException().isThrownBy(() -> pool.optimistic().withMaxAttempts(0));
    }
}
