package io.arknet.redis.chaos;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.CachedClient;
import io.arknet.redis.Protocol;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisClient;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** The callers of servers that fail over. Some give up long before a promotion, and some wait for it. */
abstract class FailoverChaos extends Chaos {
    static final int CLIENTS_AND_POOLS = 5;

    private static final Duration OUTLASTS_A_FAILOVER = ofSeconds(5);

    private RedisClient patient;
    private Channels channels;

    FailoverChaos() {
        super(3);
    }

    @Override
    final void startActors() {
        patient = startClient(Protocol.RESP3, ReadFrom.PRIMARY, OUTLASTS_A_FAILOVER);
        RedisClient hasty = startClient(Protocol.RESP2, ReadFrom.PRIMARY, SHORT);
        RedisClient reader = startClient(Protocol.RESP3, ReadFrom.REPLICA_PREFERRED, ofSeconds(1));
        CachedClient cache = reader.cached(CacheOptions.defaults().withMaxAge(ofHours(1)));
        channels = new Channels(patient, servers.tags(), findings);

        startCrowd(8, List.of(patient, hasty, patient, reader), () -> false);
        startLoner(OUTLASTS_A_FAILOVER);
        startActor("setter", actor -> actor.setAndGet(hasty, patient));
        startActor("reader", actor -> actor.setAndGet(patient, reader));
        startActor("cacher", actor -> actor.changeWhatIsCached(patient, cache));
        startActor("publisher", actor -> {
            channels.publishOnEach(hasty);
            actor.rest(10);
        });
    }

    /** A fault that finds the clients still reconnecting has no calls to strike, which a short run cannot afford. */
    @Override
    final void pause(SplittableRandom random, boolean firstRound) throws InterruptedException {
        if (firstRound || random.nextBoolean()) {
            await().atMost(ofSeconds(30))
                    .until(() ->
                            clients.stream().allMatch(client -> client.status().connected()));
            long before = findings.succeeded.sum();
            await().atMost(ofSeconds(30)).until(() -> findings.succeeded.sum() > before + 3000);
        }
        Thread.sleep(random.nextInt(200));
    }

    @Override
    final void assertOwnPromises(boolean soaked, int faultsStruck) {
        channels.assertAllAreHeard(patient);
        assertThat(findings.kinds)
                .as("calls that succeeded")
                .contains("MSET", "MGET", "MGET, replica preferred", "cached GET", "message");
        if (soaked) {
            assertThat(findings.succeeded.sum()).as("commands that succeeded").isGreaterThan(1_000_000);
            assertThat(faultsStruck).as("faults").isGreaterThan(100);
        }
    }
}
