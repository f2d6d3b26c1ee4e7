package io.arknet.redis.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.Reply;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Runs the fuzz targets without Jazzer, and checks that the samples reach every kind of outcome. */
class FuzzTargetsTest {
    @Test
    void theReplyParserHoldsUpOnRandomInput() {
        Set<Object> seen = new HashSet<>();
        forSamples(5000, Samples::reply, input -> {
            Transcript transcript = ReplyFuzzer.run(input);
            transcript.events().forEach(event -> seen.add(event instanceof Transcript.Drop ? event : event.getClass()));
            if (transcript.failure() != null) {
                seen.add(transcript.failure().code());
            }
        });
        assertThat(seen)
                .contains(Reply.Map.class, Reply.BulkString.class, Transcript.Pushed.class, Transcript.Drop.ENDED)
                .contains(ErrorCode.PROTOCOL_ERROR, ErrorCode.RESPONSE_LIMIT);
    }

    @Test
    void theUrlParserHoldsUpOnRandomInput() {
        Set<Boolean> accepted = new HashSet<>();
        forSamples(3000, Samples::url, input -> accepted.add(UrlFuzzer.run(input)));
        assertThat(accepted).containsOnly(true, false);
    }

    private static void forSamples(int count, Function<Random, byte[]> samples, Consumer<byte[]> target) {
        Random random = new Random(1);
        for (int i = 0; i < count; i++) {
            byte[] input = samples.apply(random);
            try {
                target.accept(input);
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError(e + ", for the input " + HexFormat.of().formatHex(input), e);
            }
        }
    }
}
