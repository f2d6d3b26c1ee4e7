package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.args.ScanOptions;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScanAcrossRestartTest extends ClientScenario {
    private static final List<String> NAMES =
            IntStream.range(0, 2000).mapToObj(i -> "name:" + i).toList();

    @Test
    void aScanOfKeysReachesThemAll() {
        RedisClient client = connect();
        Runnable fill = () -> client.load(
                NAMES.stream().map(name -> Command.of("SET", name, "v")).iterator(), error -> {});

        assertThat(restartingHalfWay(client, fill, client.sync().scanAll(ScanOptions.all())))
                .containsAll(NAMES);
    }

    @Test
    void aScanOfMembersReachesThemAll() {
        RedisClient client = connect();
        Runnable fill = () -> client.sync().sadd("set", NAMES.toArray(String[]::new));

        assertThat(restartingHalfWay(client, fill, client.sync().sscanAll("set", ScanOptions.all())))
                .containsAll(NAMES);
    }

    /** A new process hashes the same data in another order. */
    private Set<String> restartingHalfWay(RedisClient client, Runnable fill, Scan<String> scan) {
        fill.run();
        Set<String> seen = new HashSet<>();
        Iterator<String> each = scan.iterator();
        while (seen.size() < NAMES.size() / 2) {
            seen.add(each.next());
        }
        server().restart();
        client.sync().ping();
        fill.run();
        each.forEachRemaining(seen::add);
        return seen;
    }
}
