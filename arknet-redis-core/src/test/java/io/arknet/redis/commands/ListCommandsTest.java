package io.arknet.redis.commands;

import static io.arknet.redis.args.InsertPosition.AFTER;
import static io.arknet.redis.args.InsertPosition.BEFORE;
import static io.arknet.redis.args.LPosOptions.rank;
import static io.arknet.redis.args.ListEnd.LEFT;
import static io.arknet.redis.args.ListEnd.RIGHT;
import static io.arknet.redis.commands.Blocked.BRIEFLY;
import static io.arknet.redis.commands.Blocked.FOR_EVER;
import static io.arknet.redis.commands.Blocked.woken;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.result.KeyValue;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ListCommandsTest extends TypedCommandTest {
    @Test
    void pushesAddAtEitherEnd() {
        assertThat(redis.rpush("l", "c", "d")).isEqualTo(2);
        assertThat(redis.lpush("l", "b", "a")).isEqualTo(4);
        assertThat(redis.rpush("l", List.of("e", "f"))).isEqualTo(6);
        assertThat(redis.lpush("l", List.of("2", "1"))).isEqualTo(8);
        assertThat(redis.rpushx("l", "g")).isEqualTo(9);
        assertThat(redis.lpushx("l", "0")).isEqualTo(10);

        assertThat(redis.llen("l")).isEqualTo(10);
        assertThat(String.join("", redis.lrange("l", 0, -1))).isEqualTo("012abcdefg");
        assertThat(redis.lrange("l", 3, 4)).containsExactly("a", "b");
        assertThat(redis.lindex("l", -2)).isEqualTo("f");
    }

    @Test
    void missingKeyIsAnEmptyList() {
        assertThat(redis.lpushx("l", "a")).isZero();
        assertThat(redis.rpushx("l", "a")).isZero();
        assertThat(redis.linsert("l", BEFORE, "a", "b")).isZero();
        assertThat(redis.llen("l")).isZero();
        assertThat(redis.lrem("l", 0, "a")).isZero();
        assertThat(redis.lrange("l", 0, -1)).isEmpty();
        assertThat(redis.lindex("l", 0)).isNull();
        assertThat(redis.lpos("l", "a")).isNull();
        assertThat(redis.lpos("l", "a", 0)).isEmpty();
        assertThat(redis.lpop("l")).isNull();
        assertThat(redis.rpop("l")).isNull();
        assertThat(redis.lpop("l", 2)).isEmpty();
        assertThat(redis.rpop("l", 2)).isEmpty();
        assertThat(redis.lmpop(LEFT, 1, "l")).isNull();
        assertThat(redis.lmove("l", "{l}m", LEFT, LEFT)).isNull();
        assertThat(redis.rpoplpush("l", "{l}m")).isNull();
        assertThatThrownBy(() -> redis.lset("l", 0, "a")).hasMessageContaining("no such key");
    }

    @Test
    void lposFindsMatchesFromEitherEnd() {
        redis.rpush("l", "a", "x", "b", "x", "x");

        assertThat(redis.lpos("l", "x")).isEqualTo(1);
        assertThat(redis.lpos("l", "x", rank(2))).isEqualTo(3);
        assertThat(redis.lpos("l", "x", rank(1).withMaxLength(1))).isNull();
        assertThat(redis.lpos("l", "x", 2)).containsExactly(1L, 3L);
        assertThat(redis.lpos("l", "x", 0, rank(-1).withMaxLength(3))).containsExactly(4L, 3L);
        assertThatIllegalArgumentException().isThrownBy(() -> rank(0));
        assertThatIllegalArgumentException().isThrownBy(() -> rank(1).withMaxLength(-1));
    }

    @Test
    void elementsAreEditedInPlace() {
        redis.rpush("l", "x", "a", "x", "b", "x");

        assertThat(redis.lrem("l", -2, "x")).isEqualTo(2);
        assertThat(redis.linsert("l", BEFORE, "a", "<")).isEqualTo(4);
        assertThat(redis.linsert("l", AFTER, "a", ">")).isEqualTo(5);
        assertThat(redis.linsert("l", AFTER, "absent", "!")).isNull();
        redis.lset("l", -1, "z");
        assertThat(redis.lrange("l", 0, -1)).containsExactly("x", "<", "a", ">", "z");
        redis.ltrim("l", 1, -2);
        assertThat(redis.lrange("l", 0, -1)).containsExactly("<", "a", ">");
    }

    @Test
    void popsTakeFromEitherEnd() {
        redis.rpush("l", "1", "2", "3", "4", "5", "6", "7", "8", "9");

        assertThat(redis.lpop("l")).isEqualTo("1");
        assertThat(redis.rpop("l")).isEqualTo("9");
        assertThat(redis.lpop("l", 2)).containsExactly("2", "3");
        assertThat(redis.rpop("l", 2)).containsExactly("8", "7");
        assertThat(redis.lpop("l", 0)).isEmpty();
        assertThat(redis.lmpop(RIGHT, 2, "{l}missing", "l")).isEqualTo(new KeyValue<>("l", List.of("6", "5")));
    }

    @Test
    void movesGoBetweenTheGivenEnds() {
        redis.rpush("from", "1", "2", "3", "4", "5");
        redis.rpush("{from}to", "x");

        assertThat(redis.lmove("from", "{from}to", LEFT, RIGHT)).isEqualTo("1");
        assertThat(redis.rpoplpush("from", "{from}to")).isEqualTo("5");
        assertThat(redis.blmove("from", "{from}to", RIGHT, LEFT, FOR_EVER)).isEqualTo("4");
        assertThat(redis.brpoplpush(FOR_EVER, "from", "{from}to")).isEqualTo("3");
        assertThat(redis.lrange("{from}to", 0, -1)).containsExactly("3", "4", "5", "x", "1");
    }

    @Test
    void blockingPopsNameTheListThatHadElements() {
        redis.rpush("l", "1", "2", "3", "4", "5");

        assertThat(redis.blpop(FOR_EVER, "{l}missing", "l")).isEqualTo(new KeyValue<>("l", "1"));
        assertThat(redis.brpop(FOR_EVER, "{l}missing", "l")).isEqualTo(new KeyValue<>("l", "5"));
        assertThat(redis.blmpop(FOR_EVER, LEFT, 2, "{l}missing", "l"))
                .isEqualTo(new KeyValue<>("l", List.of("2", "3")));
    }

    @Test
    void blockingPopWaitsForAPush() throws Exception {
        assertThat(woken(servers(), client.async().blpop(FOR_EVER, "l"), () -> redis.rpush("l", "job")))
                .isEqualTo(new KeyValue<>("l", "job"));
    }

    @Test
    void blockingCommandsGiveNullAfterTheirTimeout() {
        assertThat(redis.blpop(BRIEFLY, "l")).isNull();
        assertThat(redis.brpop(BRIEFLY, "l")).isNull();
        assertThat(redis.blmpop(BRIEFLY, LEFT, 1, "l")).isNull();
        assertThat(redis.blmove("l", "{l}m", LEFT, LEFT, BRIEFLY)).isNull();
        assertThat(redis.brpoplpush(BRIEFLY, "l", "{l}m")).isNull();
        assertThatIllegalArgumentException().isThrownBy(() -> redis.blpop(Duration.ofSeconds(-1), "l"));
    }

    @Test
    void anyBytesSurvive() {
        redis.rpush(NON_ASCII, NON_ASCII, "");
        binary.rpush(BINARY, BINARY);

        assertThat(redis.lrange(NON_ASCII, 0, -1)).containsExactly(NON_ASCII, "");
        KeyValue<byte[], byte[]> popped = binary.blpop(FOR_EVER, BINARY);
        assertThat(List.of(popped.key(), popped.value())).containsExactly(BINARY, BINARY);
    }
}
