package io.arknet.redis.internal.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Codec;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Gap;
import io.arknet.redis.Message;
import io.arknet.redis.MessageListener;
import io.arknet.redis.Subscription;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.call.ConnectionMode;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.ScriptedConnection;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.topology.Topology;
import io.arknet.redis.support.ManualLoop;
import io.arknet.redis.support.Replies;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A client's subscriptions with no sockets or threads, where the test is the clock and the servers. */
abstract class ScriptedPubSub {
    /** Longer than the pause before a retry, and than the first before a redial. */
    static final Duration PAUSE = Duration.ofMillis(300);

    static final Failure LOST = new Failure(ErrorCode.DISCONNECTED, "it was lost");

    final ManualLoop loop = new ManualLoop();
    final Server first = new Server();
    final Server second = new Server();
    Subscriptions subscriptions;
    /** What the servers answer to {@code CLUSTER SLOTS}. */
    String slots;

    private final Queue<Runnable> listenerTasks = new ArrayDeque<>();
    private boolean listenersPaused;
    private CommandExecutor executor;

    void start(Topology topology, ClientOptions options) {
        subscriptions = new Subscriptions(loop, listenerTasks::add, topology, options);
        executor = new CommandExecutor(
                subscriptions, loop, options, "node:1", () -> ConnectionMode.SERVER, new Telemetry());
        topology.start(0);
        run();
    }

    void pauseListeners(boolean paused) {
        listenersPaused = paused;
        run();
    }

    void pass(Duration time) {
        for (long passed = 0; passed < time.toMillis(); passed += 10) {
            loop.advance(Duration.ofMillis(10));
            run();
        }
    }

    /** Runs the loop's tasks and the listeners, and answers on the nodes' shared connections. */
    void run() {
        do {
            loop.runTasks();
        } while (first.answerOwnQuestions() || second.answerOwnQuestions() || runListener());
    }

    private boolean runListener() {
        Runnable task = listenersPaused ? null : listenerTasks.poll();
        if (task != null) {
            task.run();
        }
        return task != null;
    }

    /** A subscription without topics so far, and the payloads and gaps that it has had. */
    class Listener implements MessageListener<String, String> {
        final List<String> heard = new ArrayList<>();
        final Mailbox<String, String> mailbox;
        final Subscription<String> subscription;

        Listener() {
            this(Long.MAX_VALUE, 1 << 20);
        }

        Listener(long demand, long bufferBytes) {
            Listeners listeners = subscriptions.listeners();
            var codecs = new Codecs<>(Codec.utf8(), Codec.utf8());
            mailbox = new Mailbox<>(this, codecs, bufferBytes, demand, listeners, listeners.ownThreads());
            subscription = new DefaultSubscription<>(executor, subscriptions, mailbox, Codec.utf8());
        }

        @Override
        public void onMessage(Message<String, String> message) {
            heard.add(message.payload());
        }

        @Override
        public void onGap(Gap gap) {
            heard.add(gap.reason().name());
        }
    }

    /** Its methods are about the latest connection that has subscribed. */
    final class Server implements Dialer {
        private final List<ScriptedConnection> connections = new ArrayList<>();
        private ScriptedConnection subscribing;

        @Override
        public void dial(long since, Outcome outcome) {
            ScriptedConnection connection = new ScriptedConnection(loop);
            connections.add(connection);
            loop.execute(() -> outcome.onReady(connection, ServerInfo.UNKNOWN));
        }

        @Override
        public void reset(Connection connection, Runnable whenClean) {
            throw new AssertionError("Only a pool resets a connection");
        }

        private boolean answerOwnQuestions() {
            for (ScriptedConnection connection : connections) {
                if (connection.unanswered().stream().anyMatch(command -> command.contains("SUBSCRIBE"))) {
                    subscribing = connection;
                } else if (connection != subscribing && !connection.unanswered().isEmpty()) {
                    connection.answer(connection.unanswered().get(0).equals("CLUSTER SLOTS") ? slots : "+OK");
                    return true;
                }
            }
            return false;
        }

        List<String> unanswered() {
            run();
            return subscribing == null ? List.of() : subscribing.unanswered();
        }

        /** Checks that these are the next commands, and confirms them. */
        void confirm(String... commands) {
            for (String command : commands) {
                answer(command, "+OK");
            }
        }

        void answer(String command, String reply) {
            assertThat(unanswered()).startsWith(command);
            subscribing.answer(reply);
            run();
        }

        void publish(String channel, String payload) {
            push("message", channel, payload);
        }

        void push(String... parts) {
            run();
            String frame = "*" + parts.length + "\r\n"
                    + Stream.of(parts)
                            .map(part -> "$" + part.length() + "\r\n" + part + "\r\n")
                            .collect(Collectors.joining());
            subscribing.listener().onPush(Replies.reader(frame));
            run();
        }

        void dropConnection() {
            run();
            subscribing.close(LOST);
            run();
        }
    }
}
