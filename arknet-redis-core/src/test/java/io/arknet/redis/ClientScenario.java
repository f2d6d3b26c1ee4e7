package io.arknet.redis;

import static io.arknet.redis.ErrorCode.HANDSHAKE_FAILED;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.connection.SocketDialer.Resolver;
import io.arknet.redis.support.Clients;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.support.SteeredIoThread;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.ScriptedServer;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test its own servers, and clients whose timeouts are too long to pass unless the test moves the clock. */
abstract class ClientScenario {
    static final Duration PATIENCE = ofMinutes(10);

    private final Deque<AutoCloseable> servers = new ArrayDeque<>();
    private RedisServer server;

    /** The latest client's thread. */
    SteeredIoThread io;

    // What the next client gets: a handler on each of its sockets, and its name lookup.
    Supplier<ChannelHandler> tap = ChannelInboundHandlerAdapter::new;
    Resolver resolver = InetAddress::getAllByName;

    final Clients clients = new Clients();

    /** Clients go first, so that none dials a port that has been given up. */
    @RegisterExtension
    final AfterEachCallback cleanUp = context -> {
        try {
            clients.afterEach(context);
        } finally {
            while (!servers.isEmpty()) {
                servers.pop().close();
            }
        }
    };

    <T extends AutoCloseable> T own(T resource) {
        servers.push(resource);
        return resource;
    }

    /** The test's real server: a plain one, unless it has asked for another. */
    RedisServer server() {
        return server == null ? server(plain -> plain) : server;
    }

    RedisServer server(UnaryOperator<RedisServer.Builder> settings) {
        server = own(settings.apply(RedisServer.builder()).start());
        return server;
    }

    ScriptedServer scripted(ScriptedServer.Script script) {
        return own(ScriptedServer.start(script));
    }

    /** A fake that completes the handshake, and then sends one of these for each command. */
    ScriptedServer answering(String... answers) {
        return scripted(session -> {
            session.answerHello();
            for (String answer : answers) {
                session.readCommand();
                session.write(answer);
            }
            session.awaitClose();
        });
    }

    ConnectOptions.Builder target() {
        return target(server().url());
    }

    static ConnectOptions.Builder target(String url) {
        return ConnectOptions.fromUrl(url).toBuilder();
    }

    static ClientOptions.Builder options() {
        return ClientOptions.builder()
                .connectTimeout(PATIENCE)
                .commandTimeout(PATIENCE)
                .drainTimeout(PATIENCE);
    }

    RedisClient start(ConnectOptions.Builder target, ClientOptions.Builder options) {
        io = new SteeredIoThread(tap);
        return clients.track(RedisClient.start(target.build(), options.build(), () -> io, resolver));
    }

    RedisClient connect() {
        return connect(options());
    }

    RedisClient connect(ClientOptions.Builder options) {
        return connect(target(), options);
    }

    RedisClient connect(ConnectOptions.Builder target) {
        return connect(target, options());
    }

    RedisClient connect(ScriptedServer fake) {
        return connect(target(fake.url()));
    }

    RedisClient connect(ConnectOptions.Builder target, ClientOptions.Builder options) {
        RedisClient client = start(target, options);
        client.firstConnection().join();
        return client;
    }

    /** What the public {@code connect} throws. */
    RedisException failureToConnect(ConnectOptions.Builder target, ClientOptions.Builder options) {
        Throwable thrown = catchThrowable(() -> clients.track(RedisClient.connect(target.build(), options.build())));
        assertThat(thrown)
                .isInstanceOf(RedisException.class)
                .hasMessageContaining(target.build().endpoint());
        assertThat(((RedisException) thrown).mayHaveRun()).isFalse();
        return (RedisException) thrown;
    }

    RedisException refused(
            HandshakeException.Reason reason, ConnectOptions.Builder target, ClientOptions.Builder options) {
        RedisException failure = failureToConnect(target, options);
        assertThat(failure).isInstanceOf(HandshakeException.class);
        assertThat(((HandshakeException) failure).reason()).as("%s", failure).isEqualTo(reason);
        assertThat(failure.code()).isEqualTo(HANDSHAKE_FAILED);
        return failure;
    }

    /** Waits until the call is on the wire. */
    static <T> RedisFuture<T> written(RedisFuture<T> call) {
        await().until(call::mayHaveRun);
        return call;
    }

    /** Makes a blocking call on another thread, and returns once that has submitted it and is parked. */
    static <T> OtherThread<T> blocked(Callable<T> call) {
        return parked(call, request -> true);
    }

    static <T> OtherThread<T> blockedAndWritten(Callable<T> call) {
        return parked(call, RedisFuture::mayHaveRun);
    }

    private static <T> OtherThread<T> parked(Callable<T> call, Predicate<RedisFuture<?>> state) {
        CompletableFuture<Thread> caller = new CompletableFuture<>();
        OtherThread<T> other = OtherThread.calls(() -> {
            caller.complete(Thread.currentThread());
            return call.call();
        });
        await().until(() ->
                LockSupport.getBlocker(caller.join()) instanceof RedisFuture<?> request && state.test(request));
        return other;
    }

    static void awaitEmptyBudget(RedisClient client) {
        await().until(() ->
                client.status().pendingCommands() == 0 && client.status().pendingBytes() == 0);
    }

    static long connectionId(CommandRunner runner) {
        return runner.call("CLIENT", "ID").asLong();
    }

    /** Each line is a command, with a space between its arguments. */
    static List<Command<Reply>> commands(String... lines) {
        return Stream.of(lines).map(ClientScenario::command).toList();
    }

    static Command<Reply> command(String line) {
        return Command.of(line.split(" ", -1));
    }

    /** All that a log would show of a failure, its causes included. */
    static String printed(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
