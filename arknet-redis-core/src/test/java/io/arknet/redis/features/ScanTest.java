package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Command;
import io.arknet.redis.RedisClient;
import io.arknet.redis.Scan;
import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScoredValue;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;

class ScanTest extends FeatureTest {
    private static final ScanOptions SMALL_PAGES = ScanOptions.all().withCount(10);
    /** Enough for the server to page through a collection too. */
    private static final List<String> NAMES =
            IntStream.range(0, 600).mapToObj(i -> "name" + i).toList();

    @Test
    void aScanFetchesAPageOnlyWhenTheOneBeforeIsUsedUp() {
        createKeys();

        Scan<String> scan = redis.scanAll(SMALL_PAGES);
        Iterator<String> keys = scan.iterator();
        Stream<String> stream = scan.stream();
        assertThat(calls("scan")).isZero();

        assertThat(List.of(keys.next(), keys.next(), keys.next())).isSubsetOf(NAMES);
        assertThat(calls("scan")).isEqualTo(1);
        assertThat(stream.limit(3).toList()).hasSize(3);
        assertThat(calls("scan")).isEqualTo(2);
    }

    @Test
    void aFluxFetchesAtMostTwoPagesAheadOfDemandAndStopsWhenDisposed() {
        createKeys();
        Flux<String> keys = client.reactive().scanAll(SMALL_PAGES);
        assertThat(calls("scan")).isZero();
        List<String> seen = new CopyOnWriteArrayList<>();
        var subscriber = new BaseSubscriber<String>() {
            @Override
            protected void hookOnSubscribe(org.reactivestreams.Subscription subscription) {
                request(3);
            }

            @Override
            protected void hookOnNext(String key) {
                seen.add(key);
            }
        };

        keys.subscribe(subscriber);
        await().until(() -> seen.size() == 3);
        giveAnEagerScanTimeToRunAhead();
        subscriber.dispose();
        giveAnEagerScanTimeToRunAhead();

        assertThat(calls("scan")).isBetween(1L, 3L);
        assertThat(seen).hasSize(3);
    }

    @Test
    void everyIterationFindsEveryKeyAcrossEmptyPages() {
        createKeys();
        ScanOptions rare = ScanOptions.matching("name?99").withCount(10);
        List<String> expected = List.of("name199", "name299", "name399", "name499", "name599");
        Scan<String> scan = redis.scanAll(rare);

        assertThat(scan.stream()).hasSameElementsAs(expected);
        assertThat(scan.stream()).hasSameElementsAs(expected);
        assertThat(client.reactive().scanAll(rare).collectList().block()).hasSameElementsAs(expected);
    }

    @Test
    void hashesSetsAndSortedSetsAreScannedWhole() {
        var pipeline = client.pipeline();
        for (String name : NAMES) {
            pipeline.call(Command.of("HSET", "hash", name, "v"));
            pipeline.call(Command.of("SADD", "set", name));
            pipeline.call(Command.of("ZADD", "zset", "1.5", name));
        }
        pipeline.execute();
        var fields = NAMES.stream().map(name -> new KeyValue<>(name, "v")).toList();
        var scores = NAMES.stream().map(name -> new ScoredValue<>(name, 1.5)).toList();
        ScanOptions options = ScanOptions.all();
        var reactive = client.reactive();

        assertThat(redis.hscanAll("hash", options).stream()).hasSameElementsAs(fields);
        assertThat(redis.sscanAll("set", options).stream()).hasSameElementsAs(NAMES);
        assertThat(redis.zscanAll("zset", options).stream()).hasSameElementsAs(scores);
        assertThat(List.of(calls("hscan"), calls("sscan"), calls("zscan"))).allMatch(pages -> pages > 1);
        assertThat(reactive.hscanAll("hash", options).collectList().block()).hasSameElementsAs(fields);
        assertThat(reactive.sscanAll("set", options).collectList().block()).hasSameElementsAs(NAMES);
        assertThat(reactive.zscanAll("zset", options).collectList().block()).hasSameElementsAs(scores);
    }

    @Test
    void aScanOfNothingEnds() {
        Iterator<String> keys = redis.scanAll(SMALL_PAGES).iterator();

        assertThat(keys.hasNext()).isFalse();
        assertThatThrownBy(keys::next).isInstanceOf(NoSuchElementException.class);
        assertThat(calls("scan")).isEqualTo(1);
    }

    @Test
    void afterAFailedFetchTheIteratorGoesOnFromTheSamePlace() {
        createKeys();
        RedisClient restricted = connectRestrictedBy();
        Iterator<String> keys = restricted.sync().scanAll(SMALL_PAGES).iterator();
        List<String> found = new ArrayList<>(List.of(keys.next()));

        server.command("ACL", "SETUSER", "app", "-scan");
        notRun(SERVER_ERROR, () -> keys.forEachRemaining(found::add));
        notRun(SERVER_ERROR, () -> restricted.reactive().scanAll(SMALL_PAGES).blockLast());
        server.command("ACL", "SETUSER", "app", "+scan");
        keys.forEachRemaining(found::add);

        assertThat(found).containsExactlyInAnyOrderElementsOf(NAMES);
    }

    private void createKeys() {
        var pipeline = client.pipeline();
        NAMES.forEach(name -> pipeline.set(name, ""));
        pipeline.execute();
    }

    /** Each round trip on the same connection would let it fetch another page. */
    private void giveAnEagerScanTimeToRunAhead() {
        IntStream.range(0, 10).forEach(i -> redis.ping());
    }
}
