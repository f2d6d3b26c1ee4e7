package io.arknet.redis;

import static io.arknet.redis.ErrorCode.REQUEST_TOO_LARGE;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.integer;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** The default limits slow a caller down, and never throw its work away. */
class LargeJobsTest extends FaultScenario {
    @Test
    void fiftyThousandFuturesAtOnceAllSucceedInOrder() {
        RedisClient client = connect();
        server().freeze();
        List<RedisFuture<Long>> calls =
                Stream.generate(() -> client.async().incr("n")).limit(50_000).toList();

        server().thaw();

        assertThat(IntStream.range(0, calls.size()).filter(i -> calls.get(i).join() != i + 1))
                .isEmpty();
    }

    @Test
    void sixteenFlatMapsAtOnceAllSucceed() {
        RedisClient client = connect();
        server().freeze();
        var distinct = Flux.range(0, 16)
                .flatMap(job ->
                        Flux.range(0, 1000).flatMap(i -> client.reactive().incr("n")))
                .distinct()
                .count()
                .toFuture();

        server().thaw();

        assertThat(distinct.join()).isEqualTo(16_000);
    }

    @Test
    void twoImportsNeitherFailNorStarveTheAsyncCallsBesideThem() throws Exception {
        RedisClient client = connect();
        int size = 150_000;
        server().freeze();
        var first = blockedAndWritten(() -> client.callAll(Collections.nCopies(size, command("INCR a"))));
        var second = blockedAndWritten(() -> client.callAll(Collections.nCopies(size, command("INCR b"))));
        List<RedisFuture<List<String>>> beside =
                Stream.generate(() -> client.async().mget("a", "b")).limit(2000).toList();

        server().thaw();

        assertThat(beside).allSatisfy(call -> assertThat(call.join()).hasSize(2));
        assertThat(beside.get(0).join()).allMatch(progress -> Integer.parseInt(progress) < size);
        assertThat(List.of(first.get(), second.get()))
                .allSatisfy(replies -> assertThat(IntStream.range(0, size)
                                .filter(i -> replies.get(i).asLong() != i + 1))
                        .isEmpty());
    }

    @Test
    void aTransactionOfFiveThousandCommandsCommitsThoughItsResultsExceedMaxValues() {
        RedisClient client = connect(options().responseLimits(limits -> limits.maxValues(100)));
        var transaction = client.transaction();
        List<Queued<Long>> counts =
                Stream.generate(() -> transaction.incr("n")).limit(5000).toList();

        assertThat(transaction.execute().errors()).isEmpty();

        assertThat(counts)
                .map(Queued::get)
                .isEqualTo(LongStream.rangeClosed(1, 5000).boxed().toList());
    }

    @Test
    void aValueOfTwentyMebibytesIsStoredByBlockingAndAsyncCalls() {
        RedisClient client = connect();
        byte[] value = new byte[20 << 20];
        new Random(1).nextBytes(value);

        var async = client.async(Codec.bytes()).set("a", value);
        client.sync(Codec.bytes()).set("b", value);

        async.join();
        assertThat(client.sync(Codec.bytes()).mget("a", "b"))
                .hasSize(2)
                .allMatch(stored -> Arrays.equals(stored, value));
    }

    @Test
    void aCommandOverTheServersLimitIsRefusedUnsent() {
        RedisClient client = connect();
        long id = connectionId(client);
        byte[][] values = Collections.nCopies(513, new byte[1 << 20]).toArray(byte[][]::new);
        var pipeline = client.pipeline(Codec.bytes());
        pipeline.incr("n");
        pipeline.rpush("list", values);

        assertThat(notRun(REQUEST_TOO_LARGE, () -> client.sync(Codec.bytes()).rpush("list", values)))
                .hasMessageContaining("512 MiB");
        notRun(REQUEST_TOO_LARGE, pipeline::execute);

        assertThat(client.callAll(commands("DBSIZE", "CLIENT ID"))).containsExactly(integer(0), integer(id));
    }
}
