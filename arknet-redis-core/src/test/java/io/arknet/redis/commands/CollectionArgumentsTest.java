package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.Command;
import io.arknet.redis.RecordingViews;
import io.arknet.redis.ServerException;
import io.arknet.redis.args.DeletionPolicy;
import io.arknet.redis.args.ExpireCondition;
import io.arknet.redis.args.ListEnd;
import io.arknet.redis.args.ScoreEnd;
import io.arknet.redis.args.StreamOffset;
import io.arknet.redis.args.XReadOptions;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScoredValue;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Commands that take any number of keys, fields, members or IDs. */
class CollectionArgumentsTest extends TypedCommandTest {
    private static final List<String> NONE = List.of();
    private static final List<StreamId> NO_IDS = List.of();
    private static final List<String> BOTH = List.of("{k}a", "{k}b");
    private static final Duration SECOND = Duration.ofSeconds(1);

    @Test
    void nothingToWorkOnGivesTheEmptyResultAndSendsNothing() {
        List<Command<?>> sent = new ArrayList<>();
        var redis = new RecordingViews(client, sent::add).sync();

        assertThat(List.of(
                        redis.del(),
                        redis.del(NONE),
                        redis.unlink(NONE),
                        redis.exists(NONE),
                        redis.touch(NONE),
                        redis.hset("k", Map.of()),
                        redis.hdel("k", NONE),
                        redis.sadd("k"),
                        redis.srem("k", NONE),
                        redis.sintercard(NONE),
                        redis.zadd("k", Map.of()),
                        redis.zadd("k", List.of()),
                        redis.zrem("k", NONE),
                        redis.zintercard(NONE),
                        redis.geoadd("k", Map.of()),
                        redis.pfcount(NONE),
                        redis.xdel("k", NO_IDS),
                        redis.xack("k", "g", NO_IDS)))
                .containsOnly(0L);
        assertThat(List.of(
                        redis.mget(),
                        redis.hmget("k", NONE),
                        redis.smismember("k", NONE),
                        redis.zmscore("k", NONE),
                        redis.geopos("k", NONE),
                        redis.geohash("k", NONE),
                        redis.bitfield("k"),
                        redis.bitfieldRo("k"),
                        redis.scriptExists(NONE),
                        redis.zunion(NONE),
                        redis.zunionWithScores(NONE),
                        redis.zinter(NONE),
                        redis.zinterWithScores(NONE),
                        redis.zdiff(NONE),
                        redis.zdiffWithScores(NONE),
                        redis.xread(),
                        redis.xreadgroup("g", "c"),
                        redis.xclaim("k", "g", "c", SECOND, NO_IDS),
                        redis.xclaimJustId("k", "g", "c", SECOND, NO_IDS),
                        redis.hexpire("k", 1, NONE),
                        redis.hexpire("k", SECOND, ExpireCondition.NX, NONE),
                        redis.hexpireat("k", 1, NONE),
                        redis.hexpireat("k", Instant.EPOCH, ExpireCondition.NX, NONE),
                        redis.hpersist("k", NONE),
                        redis.hexpire("k", 1, ExpireCondition.NX, NONE),
                        redis.hexpireat("k", 1, ExpireCondition.NX, NONE),
                        redis.httl("k", NONE),
                        redis.hgetex("k", SECOND, NONE),
                        redis.hgetdel("k", NONE),
                        redis.xdelex("k", DeletionPolicy.ACKED, NO_IDS),
                        redis.xackdel("k", "g", DeletionPolicy.ACKED, NO_IDS),
                        redis.hpttl("k", NONE),
                        redis.hexpiretime("k", NONE),
                        redis.hpexpiretime("k", NONE)))
                .allMatch(List::isEmpty);
        assertThat(List.of(redis.sunion(NONE), redis.sinter(NONE), redis.sdiff(NONE)))
                .allMatch(Set::isEmpty);
        assertThat(List.of(redis.pubsubNumsub(NONE), redis.pubsubShardnumsub(NONE), redis.configGet()))
                .allMatch(Map::isEmpty);
        assertThat(redis.lmpop(ListEnd.LEFT, 1, NONE)).isNull();
        assertThat(redis.zmpop(ScoreEnd.MIN, 1, NONE)).isNull();
        assertThat(redis.msetnx(Map.of())).isTrue();
        assertThat(redis.migrate(target(), SECOND)).isFalse();
        redis.mset(Map.of());
        redis.msetex(Map.of(), SECOND);
        redis.hsetex("k", Map.of(), SECOND);
        redis.hmset("k", Map.of());
        redis.configSet(Map.of());

        assertThat(sent).isEmpty();
    }

    @Test
    void pushingNothingGivesTheListsLength() {
        redis.rpush("l", "a", "b");

        assertThat(List.of(redis.lpush("l"), redis.rpush("l", NONE), redis.lpushx("l", NONE), redis.rpushx("l", NONE)))
                .containsOnly(2L);
    }

    @Test
    void waitingOnNothingOrStoringFromNothingIsAnError() {
        redis.sadd("kept", "1");

        assertThatThrownBy(() -> redis.blpop(SECOND, NONE)).isInstanceOf(ServerException.class);
        assertThatThrownBy(() -> redis.xread(XReadOptions.all().withBlock(SECOND), List.of()))
                .isInstanceOf(ServerException.class);
        assertThatThrownBy(() -> redis.sunionstore("kept", NONE)).isInstanceOf(ServerException.class);
        assertThat(redis.smembers("kept")).containsExactly("1");
    }

    @Test
    void listCommandsTakeCollections() {
        redis.rpush("{k}b", "3");
        redis.lpushx("{k}b", List.of("2", "1"));
        redis.rpushx("{k}b", List.of("4", "5"));

        assertThat(redis.blpop(SECOND, BOTH)).isEqualTo(new KeyValue<>("{k}b", "1"));
        assertThat(redis.brpop(SECOND, BOTH)).isEqualTo(new KeyValue<>("{k}b", "5"));
        assertThat(redis.lmpop(ListEnd.LEFT, 1, BOTH).value()).containsExactly("2");
        assertThat(redis.blmpop(SECOND, ListEnd.RIGHT, 2, BOTH).value()).containsExactly("4", "3");
    }

    @Test
    void setCommandsTakeCollections() {
        redis.sadd("{k}a", "1", "2", "3");
        redis.sadd("{k}b", "3", "4");

        assertThat(redis.sunionstore("{k}to", BOTH)).isEqualTo(4);
        assertThat(redis.sinterstore("{k}to", BOTH)).isEqualTo(1);
        assertThat(redis.sdiffstore("{k}to", BOTH)).isEqualTo(2);
        assertThat(redis.sintercard(BOTH)).isEqualTo(1);
    }

    @Test
    void sortedSetCommandsTakeCollections() {
        redis.zadd("{k}a", Map.of("w", 1, "x", 2, "y", 3, "z", 4));
        redis.zadd("{k}b", Map.of("z", 1));

        assertThat(redis.zunionstore("{k}to", BOTH)).isEqualTo(4);
        assertThat(redis.zinterstore("{k}to", BOTH)).isEqualTo(1);
        assertThat(redis.zdiffstore("{k}to", BOTH)).isEqualTo(3);
        assertThat(redis.zdiff(BOTH)).containsExactly("w", "x", "y");
        assertThat(redis.zinterWithScores(BOTH)).containsExactly(new ScoredValue<>("z", 5));
        assertThat(redis.bzpopmin(SECOND, BOTH).value().value()).isEqualTo("w");
        assertThat(redis.bzpopmax(SECOND, BOTH).value().value()).isEqualTo("z");
        assertThat(redis.zmpop(ScoreEnd.MIN, 1, BOTH).value()).containsExactly(new ScoredValue<>("x", 2));
        assertThat(redis.bzmpop(SECOND, ScoreEnd.MAX, 1, BOTH).value()).containsExactly(new ScoredValue<>("y", 3));
    }

    @Test
    void claimingTakesACollection() {
        StreamId id = redis.xadd("s", "f", "v");
        redis.xgroupCreate(StreamOffset.beginning("s"), "g");
        redis.xreadgroup("g", "first", StreamOffset.newEntries("s"));

        assertThat(redis.xclaim("s", "g", "second", Duration.ZERO, Set.of(id)))
                .map(StreamEntry::id)
                .containsExactly(id);
    }
}
