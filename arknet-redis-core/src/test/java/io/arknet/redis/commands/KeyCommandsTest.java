package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.args.CopyOptions;
import io.arknet.redis.args.RestoreOptions;
import io.arknet.redis.args.SortOptions;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KeyCommandsTest extends TypedCommandTest {
    private static final Instant LATER = Instant.parse("2100-01-01T00:00:00.123Z");

    @Test
    void delAndUnlinkCountTheKeysThatExisted() {
        redis.mset(Map.of("a", "1", "b", "2", "c", "3", "d", "4", NON_ASCII, "5"));
        binary.set(BINARY, BINARY);

        assertThat(redis.del("a", "missing", NON_ASCII)).isEqualTo(2);
        assertThat(redis.del(Set.of("a", "b"))).isEqualTo(1);
        assertThat(redis.unlink("c", "missing")).isEqualTo(1);
        assertThat(redis.unlink(List.of("c", "d"))).isEqualTo(1);
        assertThat(binary.del(BINARY)).isEqualTo(1);
        assertThat(redis.dbsize()).isZero();
    }

    @Test
    void existsCountsRepeats() {
        redis.set("a", "1");

        assertThat(redis.exists("a", "a", "missing")).isEqualTo(2);
        assertThat(redis.exists(List.of("missing"))).isZero();
    }

    @Test
    void touchEndsIdleness() {
        redis.restore("a", dumpOf("v"), RestoreOptions.defaults().idleTime(Duration.ofHours(2)));
        assertThat(redis.objectIdletime("a")).isBetween(Duration.ofMinutes(119), Duration.ofMinutes(121));

        assertThat(redis.touch("a", "missing")).isEqualTo(1);
        assertThat(redis.objectIdletime("a")).isLessThan(Duration.ofMinutes(1));
        assertThat(redis.touch(List.of("a", "source"))).isEqualTo(2);
    }

    @Test
    void typeAndObjectDescribeAKey() {
        redis.set("text", "v");
        redis.hset("hash", "f", "v");

        assertThat(redis.type("text")).isEqualTo("string");
        assertThat(redis.type("hash")).isEqualTo("hash");
        assertThat(redis.objectEncoding("hash")).isEqualTo(version().isAtLeast("Redis 7.0") ? "listpack" : "ziplist");
        assertThat(redis.objectRefcount("hash")).isEqualTo(1);
    }

    @Test
    void aMissingKeyHasNoDescription() {
        assertThat(redis.type("missing")).isEqualTo("none");
        assertThat(redis.objectEncoding("missing")).isNull();
        assertThat(redis.objectRefcount("missing")).isNull();
        assertThat(redis.objectIdletime("missing")).isNull();
        assertThat(redis.objectFreq("missing")).isNull();
        assertThat(redis.dump("missing")).isNull();
    }

    @Test
    void keysAndRandomkeyFindKeys() {
        assertThat(redis.keys("*")).isEmpty();
        assertThat(redis.randomkey()).isNull();

        binary.set(BINARY, BINARY);
        assertThat(binary.randomkey()).isEqualTo(BINARY);

        redis.mset(Map.of(NON_ASCII, "1", "größer", "2", "other", "3"));
        assertThat(redis.keys("grö*")).containsExactlyInAnyOrder(NON_ASCII, "größer");
        assertThat(binary.keys(new byte[] {0, -1, '*'})).containsExactly(BINARY);
    }

    @Test
    void renameOverwritesAndRenamenxDoesNot() {
        redis.mset(Map.of("a", "1", "{a}b", "2"));

        assertThat(redis.renamenx("a", "{a}b")).isFalse();
        redis.rename("a", "{a}b");
        assertThat(redis.renamenx("{a}b", "{a}c")).isTrue();
        assertThat(redis.mget("a", "{a}b", "{a}c")).containsExactly(null, null, "1");
        assertThatThrownBy(() -> redis.rename("a", "{a}b")).hasMessageContaining("no such key");
    }

    @Test
    void copyOverwritesOnlyWhenAsked() {
        redis.mset(Map.of("a", "1", "{a}b", "2"));

        assertThat(redis.copy("{a}missing", "{a}c")).isFalse();
        assertThat(redis.copy("{a}b", "{a}c")).isTrue();
        assertThat(redis.copy("a", "{a}b")).isFalse();
        assertThat(redis.copy("a", "{a}b", CopyOptions.defaults().replace())).isTrue();
        assertThat(redis.mget("a", "{a}b", "{a}c")).containsExactly("1", "1", "2");
    }

    @Test
    void copyAndMoveReachAnotherDatabase() {
        redis.mset(Map.of("a", "1", "{a}b", "2"));

        assertThat(redis.copy("{a}b", "a", CopyOptions.defaults().toDatabase(3)))
                .isTrue();
        assertThat(redis.move("a", 3)).isFalse();
        assertThat(redis.copy("a", "a", CopyOptions.defaults().replace().toDatabase(3)))
                .isTrue();
        assertThat(redis.move("{a}b", 3)).isTrue();
        assertThat(redis.keys("*")).containsExactly("a");

        redis.swapdb(0, 3);
        assertThat(redis.mget("a", "{a}b")).containsExactly("1", "2");
    }

    @Test
    void restoreMakesWhatDumpSaw() {
        byte[] dump = dumpOf(NON_ASCII);

        redis.restore("a", dump);
        assertThat(redis.get("a")).isEqualTo(NON_ASCII);
        assertThat(redis.ttl("a")).isEqualTo(TimeToLive.PERSISTENT);
        assertThatThrownBy(() -> redis.restore("a", dump)).hasMessageContaining("BUSYKEY");

        redis.restore("a", dumpOf("new"), RestoreOptions.defaults().replace());
        assertThat(redis.get("a")).isEqualTo("new");
    }

    @Test
    void restoreSetsTheExpiry() {
        byte[] dump = dumpOf("v");

        redis.restore("a", dump, RestoreOptions.defaults().expireAt(LATER).expireAfter(Duration.ofHours(1)));
        redis.restore("b", dump, RestoreOptions.defaults().expireAt(LATER));
        redis.restore("c", dump, RestoreOptions.defaults().expireAt(Instant.EPOCH));

        assertThat(redis.pttl("a").remaining()).isBetween(Duration.ofMinutes(59), Duration.ofHours(1));
        assertThat(redis.pexpiretime("b").instant()).isEqualTo(LATER);
        assertThat(redis.exists("c")).isZero();
    }

    @Test
    void aQueuedRestoreKeepsItsOwnCopyOfTheDump() {
        byte[] dump = dumpOf("v");
        var batch = client.pipeline();
        batch.restore("a", dump);
        Arrays.fill(dump, (byte) 0);
        batch.execute();

        assertThat(redis.get("a")).isEqualTo("v");
    }

    @Test
    void restoreSetsTheAccessFrequency() {
        redis.configSet(Map.of("maxmemory-policy", "allkeys-lfu", "lfu-decay-time", "0"));
        try {
            redis.restore("a", dumpOf("v"), RestoreOptions.defaults().frequency(200));
            assertThat(redis.objectFreq("a")).isEqualTo(200);
        } finally {
            redis.configSet(Map.of("maxmemory-policy", "noeviction", "lfu-decay-time", "1"));
        }
    }

    @Test
    void sortOrdersAndLimits() {
        client.call("RPUSH", "n", "10", "9", "2");

        assertThat(redis.sort("n")).containsExactly("2", "9", "10");
        assertThat(redis.sortRo("n")).containsExactly("2", "9", "10");
        assertThat(redis.sort("missing")).isEmpty();
        assertThat(redis.sort("n", SortOptions.descending())).containsExactly("10", "9", "2");
        assertThat(redis.sort("n", SortOptions.ascending().alpha())).containsExactly("10", "2", "9");
        assertThat(redis.sort("n", SortOptions.ascending().limit(0, 2))).containsExactly("2", "9");
        assertThat(redis.sort("n", SortOptions.ascending().limit(1, -1))).containsExactly("9", "10");
        assertThat(redis.sort("n", SortOptions.ascending().limit(0, 0))).isEmpty();
    }

    @Test
    void sortLooksUpOtherKeys() {
        client.call("RPUSH", "ids", "a", "b", "c");
        redis.mset(Map.of("größe:a", "3", "größe:b", "1", "größe:c", "2"));
        redis.hset("user:b", "name", NON_ASCII);
        SortOptions options = SortOptions.ascending().by("größe:*").get("#").get("user:*->name");

        assertThat(redis.sortRo("ids", options)).containsExactly("b", NON_ASCII, "c", null, "a", null);
        assertThat(redis.sort("ids", options.limit(1, 1))).containsExactly("c", null);
    }

    @Test
    void sortStoreReplacesTheDestination() {
        client.call("RPUSH", "n", "1", "3", "2");

        assertThat(redis.sortStore("n", SortOptions.descending(), "{n}to")).isEqualTo(3);
        assertThat(redis.sort("{n}to", SortOptions.ascending().by("nosort"))).containsExactly("3", "2", "1");
        assertThat(redis.sortStore("{n}missing", SortOptions.ascending(), "{n}to"))
                .isZero();
        assertThat(redis.exists("{n}to")).isZero();
    }

    private byte[] dumpOf(String value) {
        redis.set("source", value);
        return redis.dump("source");
    }
}
