package io.arknet.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.arknet.redis.Codec;
import io.arknet.redis.Queued;
import io.arknet.redis.Reply;
import io.arknet.redis.Script;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.XAddOptions;
import io.arknet.redis.result.StreamId;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Values of different types in one batch, script call or stream entry. */
class MixedValuesTest extends TypedCommandTest {
    private record User(String name) {}

    private static final Codec<User> USERS = Codec.of(
            user -> ("<" + user.name() + ">").getBytes(UTF_8),
            bytes -> new User(new String(bytes, 1, bytes.length - 2, UTF_8)));
    private static final User ADA = new User("ada");
    private static final String JOIN = "return table.concat(ARGV, ' ')";
    private static final Script<String> JOINED = Script.of(JOIN, Reply::asString);
    private static final List<String> KEYS = List.of("k");

    @Test
    void viewsOfOneTransactionShareItsOrderAndItsExecution() {
        var batch = client.transaction();
        var users = batch.with(USERS);
        users.set("{u}1", ADA);
        batch.sadd("{u}all", "1");
        Queued<String> stored = batch.get("{u}1");
        Queued<User> decoded = batch.with(Codec.bytes(), USERS).get("{u}1".getBytes(UTF_8));

        assertThat(batch.size()).isEqualTo(4);
        users.execute();

        assertThat(stored.get()).isEqualTo("<ada>");
        assertThat(decoded.get()).isEqualTo(ADA);
        assertThat(redis.with(USERS).get("{u}1")).isEqualTo(ADA);
        assertThat(redis.smembers("{u}all")).containsExactly("1");
        assertThatIllegalStateException().isThrownBy(batch::execute);
    }

    @Test
    void numbersAreDigitsOnEveryView() {
        assertThat(redis.eval(JOINED, KEYS, 10, 60000)).isEqualTo("10 60000");
        assertThat(client.sync(Codec.bytes()).eval(JOINED, KEYS, 10, 60000L)).isEqualTo("10 60000");
        assertThat(client.async(USERS).eval(JOINED, KEYS, 10, 60000).join()).isEqualTo("10 60000");
        assertThat(redis.eval(JOINED, KEYS, 1e10, 0.1f, -2.5, new BigDecimal("1E+3"), Double.NEGATIVE_INFINITY))
                .isEqualTo("10000000000 0.1 -2.5 1000 -inf");
    }

    @Test
    void onlyTheViewsOwnTypeGoesThroughItsCodec() {
        assertThat(client.sync(USERS).eval(JOINED, KEYS, ADA, "PX", 5, "raw".getBytes(UTF_8)))
                .isEqualTo("<ada> PX 5 raw");
        assertThat(redis.eval(JOINED, KEYS, USERS.encode(ADA), 5)).isEqualTo("<ada> 5");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> redis.eval(JOINED, KEYS, 1, Duration.ZERO))
                .withMessageContaining("java.time.Duration");
    }

    @Test
    void argumentsThatAreAllOfTheViewsTypeGoThroughItsCodec() {
        assertThat(client.sync(MixedValuesTest.<Object>marking()).eval(JOINED, KEYS, 10, "a"))
                .isEqualTo("#10 #a");
        assertThat(client.sync(MixedValuesTest.<Long>marking()).eval(JOINED, KEYS, 10L))
                .isEqualTo("#10");
        assertThat(client.sync(MixedValuesTest.<String>marking()).eval(JOINED, KEYS, "a"))
                .isEqualTo("#a");
        Codec<String[]> arrays = Codec.of(parts -> String.join("+", parts).getBytes(UTF_8), bytes -> new String[0]);
        Object[] oneValue = new String[] {"a", "b"};
        assertThat(client.sync(arrays).eval(JOINED, KEYS, oneValue)).isEqualTo("a+b");
    }

    @Test
    void everyWayToCallAScriptTakesThem() {
        String digest = redis.scriptLoad(JOIN);
        redis.functionLoadReplace("""
                #!lua name=mixed
                redis.register_function{
                    function_name='join', flags={'no-writes'}, callback=function(k, a) return table.concat(a, ' ') end}
                """);

        assertThat(List.of(
                        redis.eval(JOIN, KEYS, "a", 1),
                        redis.evalRo(JOIN, KEYS, "a", 1),
                        redis.evalsha(digest, KEYS, "a", 1),
                        redis.evalshaRo(digest, KEYS, "a", 1),
                        redis.fcall("join", KEYS, "a", 1),
                        redis.fcallRo("join", KEYS, "a", 1)))
                .map(Reply::asString)
                .containsOnly("a 1");
        redis.functionDelete("mixed");
    }

    @Test
    void aStreamEntryTakesFieldsOfDifferentTypes() {
        client.sync(USERS)
                .xaddMixed("s", XAddOptions.id(new StreamId(1, 1)), Map.of("by", ADA, "type", "order", "count", 3));
        redis.xaddMixed("s", Map.of("by", USERS.encode(ADA), "type", "order", "count", 3));

        assertThat(redis.xrange("s", Range.all()))
                .hasSize(2)
                .allMatch(added -> added.fields().equals(Map.of("by", "<ada>", "type", "order", "count", "3")));
    }

    private static <T> Codec<T> marking() {
        return Codec.of(value -> ("#" + value).getBytes(UTF_8), bytes -> null);
    }
}
