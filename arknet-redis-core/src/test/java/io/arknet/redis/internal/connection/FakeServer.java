package io.arknet.redis.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.ResponseLimits;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespParser;
import io.arknet.redis.support.ManualLoop;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A server in memory, on a {@link ManualLoop}, reached through real connections over channels that have no socket. */
public final class FakeServer implements Dialer {
    /** Every command so far, with its words joined by spaces. */
    public final List<String> received = new ArrayList<>();

    public Role role = Role.PRIMARY;
    public String zone = "";
    /** Gives a command's reply in RESP, or null for {@code +OK}. */
    public UnaryOperator<String> answers = command -> null;

    private final ManualLoop loop;
    private final ClientOptions options;
    private final List<EmbeddedChannel> channels = new ArrayList<>();
    private final List<Runnable> postponed = new ArrayList<>();
    private boolean frozen;
    private boolean down;

    public FakeServer(ManualLoop loop, ClientOptions options) {
        this.loop = loop;
        this.options = options;
    }

    /** RESP for numbers, text and lists of them. */
    public static String resp(Object value) {
        if (value instanceof List<?> list) {
            return "*" + list.size() + "\r\n"
                    + list.stream().map(FakeServer::resp).collect(Collectors.joining());
        }
        return value instanceof String text ? "$" + text.length() + "\r\n" + text + "\r\n" : ":" + value + "\r\n";
    }

    public void freeze() {
        frozen = true;
    }

    /** Answers what has come meanwhile, and accepts connections again. */
    public void revive() {
        frozen = down = false;
        postponed.forEach(loop::execute);
        postponed.clear();
        loop.runTasks();
    }

    public void refuseConnections() {
        down = true;
    }

    /** Hangs up, and refuses new connections. */
    @SuppressWarnings("FutureReturnValueIgnored") // An embedded channel closes at once.
    public void kill() {
        down = true;
        List.copyOf(channels).forEach(EmbeddedChannel::close);
        loop.runTasks();
    }

    public void publish(String channel, String message) {
        List.copyOf(channels).forEach(each -> send(each, resp(List.of("message", channel, message))));
        loop.runTasks();
    }

    public long connections() {
        return channels.stream().filter(Channel::isOpen).count();
    }

    public long count(String command) {
        return Collections.frequency(received, command);
    }

    @Override
    public void dial(long since, Outcome outcome) {
        later(() -> {
            if (down) {
                outcome.onFailed(new RedisException(ErrorCode.CONNECTION_FAILED, false, "It refused.", null));
                return;
            }
            EmbeddedChannel channel = new EmbeddedChannel();
            Connection connection = new SocketConnection(
                    loop,
                    channel,
                    options,
                    () -> new ControlConnection(loop, this, null, options.commandTimeout()),
                    new LoginSource(loop, "fake", never -> {}));
            channel.pipeline().addLast(new Session(channel), (ChannelHandler) connection);
            channels.add(channel);
            outcome.onReady(connection, new ServerInfo("fake", "8.0.0", role));
        });
    }

    @Override
    public void reset(Connection connection, Runnable whenClean) {
        later(whenClean);
    }

    private void later(Runnable step) {
        loop.execute(() -> {
            if (frozen) {
                postponed.add(step);
            } else {
                step.run();
            }
        });
    }

    private static void send(EmbeddedChannel channel, String resp) {
        if (channel.isOpen()) {
            channel.writeInbound(Unpooled.copiedBuffer(resp, UTF_8));
        }
    }

    private String answer(String command) {
        return command.startsWith("HELLO")
                ? resp(List.of("role", role == Role.PRIMARY ? "master" : "replica", "availability_zone", zone))
                : Objects.requireNonNullElse(answers.apply(command), "+OK\r\n");
    }

    /** Parses what the client writes on one channel. */
    private final class Session extends ChannelOutboundHandlerAdapter implements RespParser.Listener {
        private final RespParser parser = new RespParser(ResponseLimits.defaults(), this);
        private final EmbeddedChannel channel;

        Session(EmbeddedChannel channel) {
            this.channel = channel;
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            ByteBuf bytes = (ByteBuf) message;
            parser.feed(bytes.nioBuffer());
            bytes.release();
        }

        @Override
        public void onReply(ReplyReader frame) {
            String command =
                    frame.reply().asList().stream().map(Reply::asString).collect(Collectors.joining(" "));
            received.add(command);
            later(() -> send(channel, answer(command)));
        }

        @Override
        public void onPush(ReplyReader push) {}

        @Override
        public void onOversized(String limit) {}

        @Override
        public void onDropped() {}
    }
}
