package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CONFLICT;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.arknet.redis.BatchResult;
import io.arknet.redis.Command;
import io.arknet.redis.Lease;
import io.arknet.redis.Queued;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Pipelines and transactions as a {@code Mono}. */
class ReactiveBatchTest extends FeatureTest {
    @Test
    void eachSubscriptionRunsTheBatchOnce() {
        Mono<Long> sum = client.reactive().transaction(batch -> {
            Queued<Long> first = batch.incr("a");
            Queued<Long> second = batch.incrby("b", 10);
            return () -> first.get() + second.get();
        });
        assertThat(redis.get("a")).isNull();

        assertThat(sum.repeat(1).collectList().block()).containsExactly(11L, 22L);
        assertThat(calls("exec")).isEqualTo(2);
    }

    @Test
    void aNullResultIsAnEmptyMono() {
        assertThat(client.reactive().pipeline(batch -> batch.get("missing")).blockOptional())
                .isEmpty();
        assertThat(calls("exec")).isZero();
    }

    @Test
    void aCommandThatDidNotRunFailsTheMonoAsOneThatMayHave() {
        Mono<Long> count = client.reactive().pipeline(batch -> {
            batch.call(Command.builder("NO.SUCH").build(reply -> reply));
            return batch.incr("n");
        });

        mayHaveRun(SERVER_ERROR, count::block);
        assertThat(redis.get("n")).isEqualTo("1");
    }

    @Test
    void aChangedKeyIsAConflict() {
        try (Lease lease = client.pool().acquire()) {
            lease.sync().watch("k");
            redis.set("k", "changed");

            notRun(CONFLICT, lease.reactive().transaction(batch -> batch.incr("n"))::block);
        }
    }

    @Test
    void disposingAbandonsTheBatch() {
        Disposable waiting = client.reactive()
                .pipeline(batch -> batch.blpop(Duration.ZERO, "never"))
                .subscribe();
        awaitBlocked(1);

        waiting.dispose();

        awaitBlocked(0);
    }

    @Test
    void aBatchThatIsBuiltBeforehandRunsOnItsFirstSubscriptionOnly() {
        var batch = client.pipeline();
        batch.set("k", "text");
        batch.incr("k");
        Mono<BatchResult> result = client.reactive().execute(batch);
        assertThat(redis.get("k")).isNull();

        assertThat(result.block().errors()).hasSize(1);

        assertThatIllegalStateException().isThrownBy(result::block);
        assertThat(calls("set")).isEqualTo(1);
    }
}
