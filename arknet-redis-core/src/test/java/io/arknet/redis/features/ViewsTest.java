package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Reply;
import io.arknet.redis.ServerException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ViewsTest extends FeatureTest {
    @Test
    void everyViewHasTheSameCommands() {
        redis.set("n", "0");
        var pipeline = client.pipeline();
        var transaction = client.transaction();
        Queued<Long> piped = pipeline.incr("n");
        Queued<Long> transacted = transaction.incr("n");

        assertThat(redis.incr("n")).isEqualTo(1);
        assertThat(client.async().incr("n").join()).isEqualTo(2);
        assertThat(client.reactive().incr("n").block()).isEqualTo(3);
        pipeline.execute();
        assertThat(piped.get()).isEqualTo(4);
        transaction.executeAsync().join();
        assertThat(transacted.get()).isEqualTo(5);
    }

    @ParameterizedTest
    @EnumSource
    void aUsersOwnCommandRunsThrough(View view) {
        Command<Long> append = Command.builder("append")
                .key("k")
                .arg("ab")
                .arg(Codec.bytes(), new byte[0])
                .build(Reply::asLong);
        Command<Long> increment = Command.builder("incrby").key("n").arg(20).build(Reply::asLong);

        assertThat(view.run(client, increment)).isEqualTo(20);
        assertThat(view.run(client, increment)).isEqualTo(40);
        RedisException error = notRun(SERVER_ERROR, () -> view.run(client, append));
        assertThat(error).isInstanceOf(ServerException.class).hasMessageContaining("wrong number of arguments");
    }

    @Test
    void aBuiltCommandIsAValueThatKnowsItsKeys() {
        Command.Builder builder = Command.builder("zcount")
                .key("z")
                .arg(Double.NEGATIVE_INFINITY)
                .arg(1.5)
                .readOnly();
        Command<Long> count = builder.build(Reply::asLong);
        builder.key("later");
        client.call("ZADD", "z", "1", "in", "2", "out");

        assertThat(count.name()).isEqualTo("ZCOUNT");
        assertThat(count.keyPositions()).containsExactly(1);
        assertThat(count.isReadOnly()).isTrue();
        assertThat(redis.call(count)).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void aRawCommandsErrorIsAReplyIn(View view) {
        redis.set("k", "text");

        assertThat(view.run(client, Command.of("INCR", "k")).isError()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void aViewsTimeoutCanBeShorterThanTheClients(View view) {
        RedisClient patient = connect(options -> options.commandTimeout(Duration.ofHours(1)));

        whileFrozen(() -> assertThatThrownBy(() -> view.run(patient, SHORT, Command.of("PING")))
                .isInstanceOfSatisfying(
                        RedisException.class, e -> assertThat(e.code()).isEqualTo(TIMEOUT)));

        assertThat(patient.sync().incr("n")).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void aViewsTimeoutCanBeLongerThanTheClients(View view) {
        RedisClient hasty = connect(options -> options.commandTimeout(Duration.ofNanos(1)));

        assertThat(view.run(hasty, LONG, Command.of("INCR", "n")).asLong()).isEqualTo(1);
        notRun(TIMEOUT, () -> view.run(hasty, Command.of("INCR", "n")));
    }

    @ParameterizedTest
    @EnumSource
    void aViewsTimeoutMustBePositive(View view) {
        assertThatIllegalArgumentException().isThrownBy(() -> view.run(client, Duration.ZERO, Command.of("PING")));
    }

    @Test
    void oneThreadsAsyncCallsRunInOrder() {
        List<RedisFuture<Long>> counts =
                IntStream.range(0, 500).mapToObj(i -> client.async().incr("n")).toList();

        assertThat(counts.stream().map(RedisFuture::join)).isSorted().endsWith(500L);
    }
}
