package io.arknet.redis;

import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Replies.bulk;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.testkit.ScriptedServer;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A transfer that makes progress is never judged dead, however long it takes. */
class SlowTransferTest extends FaultScenario {
    private static final Duration PAUSE = PATIENCE.multipliedBy(2).dividedBy(3);

    private final AtomicInteger reads = new AtomicInteger();
    private final Semaphore steps = new Semaphore(0);

    @Test
    void aReplyThatTricklesInOutlastsCommandTimeoutAndANeighboursDrain() {
        tap = () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object input) {
                context.fireChannelRead(input);
                reads.incrementAndGet();
            }
        };
        ScriptedServer fake = scripted(session -> {
            session.answerHello();
            session.readCommand();
            for (String piece : List.of("$3\r\n", "a", "b", "c", "\r\n")) {
                steps.acquire();
                session.write(piece);
            }
            session.awaitClose();
        });
        RedisClient client = connect(fake);
        var slow = client.callAsync(command("GET k"), LONG_WAIT);
        var neighbour = written(client.callAsync("GET", "other"));

        for (int piece = 0; piece < 5; piece++) {
            io.skip(PAUSE);
            assertThat(client.status().connected()).isTrue();
            int before = reads.get();
            steps.release();
            await().until(() -> reads.get() > before);
        }

        assertThat(slow.join()).isEqualTo(bulk("abc"));
        mayHaveRun(TIMEOUT, neighbour);
        assertThat(fake.connections()).isOne();
    }

    @Test
    void aLongWriteThatGetsFurtherIsNotSilence() throws Exception {
        try (ServerSocket listener = new ServerSocket()) {
            listener.setReceiveBufferSize(64 * 1024);
            listener.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0));
            RedisClient client =
                    start(target("redis://127.0.0.1:" + listener.getLocalPort()).protocol(Protocol.RESP2), patient());
            try (Socket peer = listener.accept()) {
                peer.getInputStream().skipNBytes(1);
                peer.getInputStream().skipNBytes(peer.getInputStream().available());
                peer.getOutputStream().write("+OK\r\n+PONG\r\n".getBytes(UTF_8));
                var slow = written(
                        client.async(Codec.bytes()).withTimeout(LONG_WAIT).set("k", new byte[48 << 20]));

                for (int step = 0; step < 4; step++) {
                    peer.getInputStream().skipNBytes(8 << 20);
                    io.skip(PAUSE);
                    assertThat(client.status().connected()).isTrue();
                }

                assertThat(slow).isNotDone();
                client.close();
            }
        }
    }
}
