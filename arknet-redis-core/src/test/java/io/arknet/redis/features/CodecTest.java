package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CODEC_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.Codec;
import io.arknet.redis.Queued;
import io.arknet.redis.Reply;
import io.arknet.redis.result.KeyValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest extends FeatureTest {
    private static final Codec<Integer> NUMBERS =
            Codec.of(number -> number.toString().getBytes(UTF_8), bytes -> Integer.valueOf(new String(bytes, UTF_8)));

    @Test
    void textIsStoredAsUtf8() {
        redis.set("ä", "键🔑");

        assertThat(client.sync(Codec.bytes(), Codec.bytes()).get("ä".getBytes(UTF_8)))
                .isEqualTo("键🔑".getBytes(UTF_8));
    }

    @Test
    void bytesAreCopiedWhenTheCommandIsMade() {
        byte[] value = {0, -1, '\r', '\n'};
        var pipeline = client.pipeline(Codec.bytes());
        pipeline.set("k", value);
        Arrays.fill(value, (byte) 7);
        pipeline.execute();

        assertThat(client.sync(Codec.bytes()).get("k")).containsExactly(0, -1, '\r', '\n');
    }

    @Test
    void keysCanHaveACodecOfTheirOwn() {
        var numbers = client.sync(NUMBERS, NUMBERS);
        numbers.rpush(7, 42);

        assertThat(redis.lrange("7", 0, -1)).containsExactly("42");
        assertThat(numbers.blpop(LONG, 7)).isEqualTo(new KeyValue<>(7, 42));
    }

    @ParameterizedTest
    @EnumSource
    void aUsersCodecDecodesValuesAndNeverSeesNullIn(View view) {
        client.sync(NUMBERS).set("n", 42);

        assertThat(view.get(client, NUMBERS, "n")).isEqualTo(42);
        assertThat(view.get(client, NUMBERS, "missing")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void decodingRunsOnTheCallersThreadForABlockingCallOrBatchAndElseOnTheIoThread(View view) {
        redis.set("k", "v");

        Thread decoder = view.get(client, Codec.of(unused -> new byte[0], bytes -> Thread.currentThread()), "k");

        boolean blocking = view != View.ASYNC && view != View.REACTIVE;
        assertThat(decoder).matches(blocking ? Thread.currentThread()::equals : FeatureTest::isIoThread);
    }

    @ParameterizedTest
    @EnumSource
    void aDecoderThatThrowsEvenAnErrorFailsOnlyItsOwnCallIn(View view) {
        redis.set("k", "text");
        Reply connection = client.call("CLIENT", "ID");
        Error error = new StackOverflowError();
        Codec<String> broken = Codec.of(Codec.utf8()::encode, bytes -> {
            throw error;
        });

        assertThat(mayHaveRun(CODEC_ERROR, () -> view.get(client, NUMBERS, "k")))
                .hasCauseInstanceOf(NumberFormatException.class);
        assertThat(mayHaveRun(CODEC_ERROR, () -> view.get(client, broken, "k")))
                .cause()
                .isSameAs(error);
        assertThat(client.call("CLIENT", "ID")).isEqualTo(connection);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDecoderThatThrowsHalfwayThroughAReplyLeavesTheRestOfTheBatchInPlace(boolean transaction) {
        redis.rpush("list", "1", "two", "3");
        var batch = transaction ? client.transaction(NUMBERS) : client.pipeline(NUMBERS);
        Queued<List<Integer>> all = batch.lrange("list", 0, -1);
        Queued<Integer> last = batch.lindex("list", 2);

        assertThat(batch.execute().errors()).containsExactly(mayHaveRun(CODEC_ERROR, all::get));
        assertThat(last.get()).isEqualTo(3);
    }

    @Test
    void whatAnEncoderThrowsReachesTheCallerBeforeAnythingIsSent() {
        Thread caller = Thread.currentThread();
        Codec<String> broken = Codec.of(
                value -> {
                    throw new LinkageError(Thread.currentThread().getName());
                },
                Codec.utf8()::decode);
        var pipeline = client.pipeline(broken);

        assertThatThrownBy(() -> client.sync(broken).set("k", "v"))
                .isInstanceOf(LinkageError.class)
                .hasMessage(caller.getName());
        assertThatThrownBy(() -> client.async(broken).set("k", "v").join()).isInstanceOf(LinkageError.class);
        assertThatThrownBy(() -> client.reactive(broken).set("k", "v").subscribe())
                .isInstanceOf(LinkageError.class);
        assertThatThrownBy(() -> pipeline.set("k", "v")).isInstanceOf(LinkageError.class);
        assertThat(pipeline.size()).isZero();
        assertThat(redis.get("k")).isNull();
    }

    @Test
    void aNullKeyOrValueIsRefusedByName() {
        assertThatThrownBy(() -> redis.set("k", null)).hasMessage("A value is null");
        assertThatThrownBy(() -> redis.get(null)).hasMessage("A key or field is null");
    }

    @Test
    void noClassUsesJavaSerialization() throws Exception {
        Path classes = Path.of(
                Codec.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        try (Stream<Path> files = Files.walk(classes)) {
            assertThat(files.filter(file -> file.toString().endsWith(".class")))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(Files.readString(file, ISO_8859_1))
                            .doesNotContain("java/io/ObjectInputStream", "java/io/ObjectOutputStream"));
        }
    }
}
