package io.arknet.redis.internal.node;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.support.ManualLoop;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** When a {@link ReconnectingConnection} dials, against a server that the test plays. */
class BackoffTest implements Dialer, ReconnectingConnection.Observer {
    private static final long SECOND = ofSeconds(1).toNanos();
    private static final Failure LOST = new Failure(DISCONNECTED, "it was lost");

    private final ManualLoop loop = new ManualLoop();
    private final ReconnectingConnection link =
            new ReconnectingConnection(loop, this, new SendQueue(loop, ClientOptions.defaults()), "host:1", this);
    private final List<Long> pauses = new ArrayList<>();
    private Connection.Listener owner;
    private long lastAttempt;
    private Runnable attempt = () -> link.onFailed(LOST.toException("Connecting", "host:1", false));

    @Test
    void pausesGrowToASecondAtMostAndAreJittered() {
        link.dial(0);

        loop.advance(ofMinutes(1));

        assertThat(pauses.get(1)).isBetween(1L, SECOND / 100);
        assertThat(pauses.subList(0, 8)).isSorted();
        assertThat(pauses.subList(8, 60))
                .doesNotHaveDuplicates()
                .allMatch(pause -> pause >= SECOND / 2 && pause <= SECOND);
    }

    @Test
    void aServerThatDropsEachNewConnectionIsNotRedialledInATightLoop() {
        attempt = () -> {
            accept();
            owner.onClosed(LOST);
        };
        link.dial(0);

        loop.advance(ofSeconds(10));

        assertThat(pauses).hasSizeBetween(10, 30);
    }

    @Test
    void aConnectionThatLastedIsReplacedPromptlyWhateverCameBefore() {
        link.dial(0);
        loop.advance(ofMinutes(1));
        attempt = this::accept;
        loop.advance(ofMinutes(1));
        pauses.clear();

        owner.onClosed(LOST);
        loop.advance(ofMillis(10));

        assertThat(pauses).hasSize(1);
    }

    private void accept() {
        Object inert = Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, values) -> {
                    if (method.getName().equals("listen")) {
                        owner = (Connection.Listener) values[0];
                    }
                    return true;
                });
        link.onReady((Connection) inert, ServerInfo.UNKNOWN);
    }

    @Override
    public void dial(long since, Outcome outcome) {
        pauses.add(since - lastAttempt);
        lastAttempt = since;
        loop.execute(attempt);
    }

    @Override
    public void reset(Connection connection, Runnable whenClean) {}

    @Override
    public void onConnected(Connection connection, ServerInfo server) {}

    @Override
    public void onLost(RedisException why) {}

    @Override
    public void onDialFailed(RedisException why) {}

    @Override
    public void onPush(ReplyReader push) {}
}
