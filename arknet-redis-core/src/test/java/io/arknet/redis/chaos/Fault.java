package io.arknet.redis.chaos;

import static java.time.Duration.ofMillis;

import io.arknet.redis.testkit.FaultRelay;
import java.time.Duration;
import java.util.SplittableRandom;

/** Something that strikes the servers or the network, and is over when {@link #strike} returns. */
enum Fault {
    CUT,
    CUT_IN_A_REQUEST,
    CUT_IN_A_REPLY,
    /** Every caller's command runs and loses its reply, which is where a replay would show. */
    LOST_REPLIES,
    STALL,
    SILENCE,
    BLACKHOLE,
    SLOW_LINK,
    FRAGMENTS,
    CLIENT_KILL,
    DEMOTION,
    RESTART;

    void strike(Servers servers, SplittableRandom random) throws InterruptedException {
        FaultRelay relay = servers.relay();
        int bytes = random.nextInt(2000);
        int millis = random.nextInt(300);
        switch (this) {
            case CUT -> relay.cut();
            case CUT_IN_A_REQUEST -> relay.cutRequestsAfter(bytes);
            case CUT_IN_A_REPLY -> relay.cutRepliesAfter(bytes);
            case LOST_REPLIES -> servers.stall(50, relay::cut);
            case STALL -> servers.stall(2 * millis, () -> {});
            case SILENCE -> relay.silence();
            case BLACKHOLE -> {
                relay.blackhole();
                Thread.sleep(millis);
                relay.restore();
            }
            case SLOW_LINK -> {
                relay.delay(ofMillis(1 + bytes % 20));
                Thread.sleep(millis);
                relay.delay(Duration.ZERO);
            }
            case FRAGMENTS -> {
                relay.fragment(1 + bytes % 40);
                Thread.sleep(millis);
                relay.fragment(Integer.MAX_VALUE);
            }
            case CLIENT_KILL -> servers.killClients();
            case DEMOTION -> {
                servers.demote();
                Thread.sleep(millis);
                servers.moveName();
            }
            case RESTART -> servers.restart();
        }
    }
}
