package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.arknet.redis.Reply;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A reply converts alike under either protocol. */
class ReplyConversionsTest extends TypedCommandTest {
    @Test
    void numbersAndTextConvertToEachOther() {
        redis.set("n", "42");
        redis.zadd("z", Map.of("whole", 7, "half", 0.5, "top", Double.POSITIVE_INFINITY));

        assertThat(client.call("GET", "n").asLong()).isEqualTo(42);
        assertThat(client.call("INCR", "n").asString()).isEqualTo("43");
        assertThat(client.call("ZSCORE", "z", "whole").asLong()).isEqualTo(7);
        assertThat(List.of("whole", "half", "top"))
                .map(member -> client.call("ZSCORE", "z", member).asString())
                .containsExactly("7", "0.5", "inf");
        assertThat(new Reply.Bool(true, Reply.Attribute.NONE).asDouble()).isEqualTo(1);
    }

    @Test
    void aConversionThatWouldLoseSomethingThrowsWithoutShowingTheValue() {
        redis.zadd("z", 0.5, "half");
        Reply text = new Reply.BulkString("secret");

        assertThatIllegalStateException().isThrownBy(client.call("ZSCORE", "z", "half")::asLong);
        assertThatIllegalStateException().isThrownBy(new Reply.BulkString("9223372036854775808")::asLong);
        assertThatIllegalStateException()
                .isThrownBy(text::asLong)
                .withMessageNotContaining("secret")
                .withNoCause();
        assertThatIllegalStateException().isThrownBy(text::asDouble);
        assertThatIllegalStateException().isThrownBy(text::asBoolean);
        assertThatIllegalStateException()
                .isThrownBy(client.call("GET", "z")::asBoolean)
                .withMessageContaining("WRONGTYPE");
        assertThatIllegalStateException().isThrownBy(client.call("ZRANGE", "z", "0", "-1")::asMap);
    }

    @Test
    void everyWayOfSayingYesOrNoIsABoolean() {
        assertThat(List.of(
                        client.call("SET", "k", "1", "NX"),
                        client.call("GET", "k"),
                        client.call("EXISTS", "k"),
                        client.call("EVAL", "return true", "0"),
                        client.call("EVAL", "redis.setresp(3) return true", "0")))
                .allMatch(Reply::asBoolean);
        assertThat(List.of(
                        client.call("SET", "k", "1", "NX"),
                        client.call("EXISTS", "missing"),
                        new Reply.BulkString("false"),
                        client.call("EVAL", "return false", "0"),
                        client.call("EVAL", "redis.setresp(3) return false", "0")))
                .noneMatch(Reply::asBoolean);
    }

    @Test
    void mapsAreReadInOrderFromEveryShape() {
        redis.hset("h", "b", "1");
        redis.hset("h", "a", "2");
        redis.zadd("z", Map.of("b", 1, "a", 2));

        for (Reply reply : List.of(client.call("HGETALL", "h"), client.call("ZRANGE", "z", "0", "-1", "WITHSCORES"))) {
            assertThat(reply.asMap().keySet()).containsExactly("b", "a");
            assertThat(reply.asMap().values()).map(Reply::asLong).containsExactly(1L, 2L);
        }
    }

    @Test
    void nullIsEmptyButNeverZero() {
        Reply nil = client.call("GET", "missing");

        assertThat(nil.asOptional()).isEmpty();
        assertThat(nil.asList()).isEmpty();
        assertThat(nil.asMap()).isEmpty();
        assertThatIllegalStateException().isThrownBy(nil::asLong);
        assertThatIllegalStateException().isThrownBy(nil::asString);
        assertThat(client.call("INCR", "n").asOptional().map(Reply::asLong)).contains(1L);
    }
}
