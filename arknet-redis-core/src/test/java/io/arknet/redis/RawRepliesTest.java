package io.arknet.redis;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.Reply.Attribute.NONE;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Replies.NULL;
import static io.arknet.redis.support.Replies.array;
import static io.arknet.redis.support.Replies.attributes;
import static io.arknet.redis.support.Replies.bool;
import static io.arknet.redis.support.Replies.bulk;
import static io.arknet.redis.support.Replies.integer;
import static io.arknet.redis.support.Replies.map;
import static io.arknet.redis.support.Replies.real;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.arknet.redis.testkit.Flavor;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RawRepliesTest extends ClientScenario {
    @Test
    void argumentsAreBinarySafe() {
        byte[] everyByte = new byte[256];
        IntStream.range(0, 256).forEach(i -> everyByte[i] = (byte) i);
        RedisClient client = connect();

        client.call(Command.of(List.of("SET".getBytes(UTF_8), everyByte, everyByte)));

        assertThat(client.call(Command.of(List.of("GET".getBytes(UTF_8), everyByte)))
                        .asBytes())
                .isEqualTo(everyByte);
        assertThat(client.call("ECHO", "a b\r\nFLUSHALL\r\n")).isEqualTo(bulk("a b\r\nFLUSHALL\r\n"));
        assertThat(client.call("ECHO", "")).isEqualTo(bulk(""));
    }

    @Test
    void aValueOfManyBuffersMakesTheRoundTrip() {
        byte[] value = new byte[5_000_000];
        new Random(1).nextBytes(value);
        var redis = connect().sync(Codec.bytes());

        redis.set("k", value);

        assertThat(Arrays.mismatch(redis.get("k"), value)).isEqualTo(-1);
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeThatTheServerCanSendIsRead(Flavor flavor) {
        server(s -> s.flavor(flavor));
        RedisClient client = connect();
        Function<String, Reply> sample = type -> client.call("DEBUG", "PROTOCOL", type);

        assertThat(client.call("PING")).isEqualTo(new Reply.SimpleString("PONG"));
        assertThat(sample.apply("string")).isEqualTo(bulk("Hello World"));
        assertThat(sample.apply("integer")).isEqualTo(integer(12345));
        assertThat(sample.apply("double")).isEqualTo(real(3141 / 1000.0));
        assertThat(sample.apply("bignum"))
                .isEqualTo(new Reply.BigNumber("1234567999999999999999999999999999999", NONE));
        assertThat(sample.apply("null")).isEqualTo(NULL);
        assertThat(sample.apply("true")).isEqualTo(bool(true));
        assertThat(sample.apply("false")).isEqualTo(bool(false));
        assertThat(sample.apply("array")).isEqualTo(array(integer(0), integer(1), integer(2)));
        assertThat(sample.apply("set")).isEqualTo(new Reply.Set(List.of(integer(0), integer(1), integer(2)), NONE));
        assertThat(sample.apply("map"))
                .isEqualTo(map(integer(0), bool(false), integer(1), bool(true), integer(2), bool(false)));
        assertThat(sample.apply("verbatim"))
                .isEqualTo(new Reply.VerbatimString("txt", new Reply.BulkString("This is a verbatim\nstring"), NONE));
        assertThat(sample.apply("attrib").attributes())
                .isEqualTo(attributes(bulk("key-popularity"), array(bulk("key:123"), integer(90))));
    }

    @Test
    void replyIsSealed() {
        assertThat(Reply.class.isSealed()).isTrue();
    }

    @Test
    void bothOfResp2sNullsAreNull() {
        RedisClient client = connect(target().protocol(Protocol.RESP2));

        assertThat(client.callAll(commands("GET none", "LPOP none 1"))).containsExactly(NULL, NULL);
    }

    @Test
    void aScriptMaySendWhatNoCommandDoes() {
        RedisClient client = connect();
        Function<String, Reply> returning = lua -> client.call("EVAL", "return " + lua, "0");

        assertThat(returning
                        .apply("{{double=1/0}, {double=-1/0}, {double=0/0}, {double=-(0/0)}}")
                        .asList())
                .map(Reply::asDouble)
                .containsExactly(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN, Double.NaN);
        assertThat(returning.apply("{1, {err='MINE oops'}}"))
                .isEqualTo(array(integer(1), new Reply.SimpleError("MINE oops")));
        assertThat(returning.apply("{map={[{1}]=2}}")).isEqualTo(map(array(integer(1)), integer(2)));
        assertThat(returning.apply("{big_number='many'}")).isEqualTo(new Reply.BigNumber("many", NONE));
    }

    @Test
    void aMapKeepsTheServersOrder() {
        RedisClient client = connect();
        client.call(command("HSET h z 1 a 2 m 3"));

        assertThat(client.call("HGETALL", "h").asList())
                .map(Reply::asString)
                .containsExactly("z", "1", "a", "2", "m", "3");
    }

    @Test
    void resp3ChangesTheShapeOfSomeRepliesAndNotOfOthers() {
        RedisClient client = connect();
        client.callAll(commands("ZADD z 1 a 2 b", "XADD s 1-1 f v", "GEOADD g 0 0 a"));
        Function<String, Reply> run = line -> client.call(command(line));

        assertThat(run.apply("ZRANGE z 0 0 WITHSCORES")).isEqualTo(array(array(bulk("a"), real(1))));
        assertThat(run.apply("ZSCAN z 0 MATCH a").asList().get(1)).isEqualTo(array(bulk("a"), bulk("1")));
        assertThat(run.apply("ZPOPMIN z 1")).isEqualTo(array(array(bulk("a"), real(1))));
        assertThat(run.apply("ZPOPMIN z")).isEqualTo(array(bulk("b"), real(2)));
        assertThat(run.apply("XREAD STREAMS s 0"))
                .isEqualTo(map(bulk("s"), array(array(bulk("1-1"), array(bulk("f"), bulk("v"))))));
        assertThat(run.apply("GEODIST g a a")).isInstanceOf(Reply.BulkString.class);
        assertThat(run.apply("INCRBYFLOAT n 1.5")).isEqualTo(bulk("1.5"));
    }

    @Test
    void aPendingStreamEntryThatWasDeletedHasNullFields() {
        RedisClient client = connect();
        client.callAll(
                commands("XADD s 1-1 f v", "XGROUP CREATE s g 0", "XREADGROUP GROUP g c STREAMS s >", "XDEL s 1-1"));

        assertThat(client.call(command("XREADGROUP GROUP g c STREAMS s 0")))
                .isEqualTo(map(bulk("s"), array(array(bulk("1-1"), NULL))));
    }

    @Test
    void aServerErrorIsARawReplyButATypedCommandThrowsItWithItsPrefix() {
        RedisClient client = connect();
        client.call("RPUSH", "list", "a");

        var raw = (Reply.SimpleError) client.call("GET", "list");
        var thrown =
                (ServerException) mayHaveRun(SERVER_ERROR, () -> client.sync().get("list"));

        assertThat(raw.prefix()).isEqualTo("WRONGTYPE");
        assertThat(thrown.prefix()).isEqualTo("WRONGTYPE");
        assertThat(thrown.error()).isEqualTo(raw.message());
        assertThat(mayHaveRun(SERVER_ERROR, client.async().get("list"))).isInstanceOf(ServerException.class);
    }

    @Test
    void aBulkErrorIsAnErrorToo() {
        String error = "!11\r\nSYNTAX a\r\nb\r\n";
        RedisClient client = connect(answering(error, error));

        assertThat(client.call("X")).isEqualTo(new Reply.BulkError("SYNTAX a\r\nb", NONE));
        assertThat(((ServerException) mayHaveRun(SERVER_ERROR, client.async().get("k"))).prefix())
                .isEqualTo("SYNTAX");
    }

    @Test
    void aRequestOverTheServersBulkLimitFailsAndTheClientRecovers() {
        server(s -> s.config("proto-max-bulk-len", "1mb"));
        RedisClient client = connect();
        long before = connectionId(client);
        CompletableFuture<ConnectionEvent> lost = new CompletableFuture<>();
        client.addConnectionListener(lost::complete);

        // The server's error races with the reset that the rest of the request provokes.
        RedisException failure =
                catchThrowableOfType(RedisException.class, () -> client.sync().set("k", "x".repeat(1_100_000)));

        assertThat(failure.code()).isIn(SERVER_ERROR, DISCONNECTED);
        assertThat(lost.join()).isInstanceOf(ConnectionEvent.Lost.class);
        assertThat(client.sync().get("k")).isNull();
        assertThat(connectionId(client)).isNotEqualTo(before);
    }
}
