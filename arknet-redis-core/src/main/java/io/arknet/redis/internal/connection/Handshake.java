package io.arknet.redis.internal.connection;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Sets protocol, login, name and database in one round trip. It succeeds only when every step is confirmed, because a
 * command behind a failed step would run as the default user or in database 0.
 */
final class Handshake extends Request<ServerInfo> {
    private final List<CommandSpec<Reply>> steps = new ArrayList<>();
    private final Diagnosis diagnosis;
    private final boolean clusterNode;
    private final boolean leavesLogin;
    private long clientId;
    private ServerInfo server = ServerInfo.UNKNOWN;

    Handshake(ConnectOptions options, boolean resetFirst, boolean clusterNode, Diagnosis diagnosis) {
        super(0);
        this.diagnosis = diagnosis;
        this.clusterNode = clusterNode;
        // The server does not answer a failed login while another reply is pending.
        this.leavesLogin = resetFirst && (options.username() != null || options.password() != null);
        if (resetFirst) {
            add("RESET");
        }
        if (!leavesLogin) {
            addSetUp(options);
        }
    }

    /** Whether it is only the {@code RESET}, which another handshake must follow. */
    boolean leavesLogin() {
        return leavesLogin;
    }

    /** 0 under RESP2, which does not say. */
    long clientId() {
        return clientId;
    }

    private void addSetUp(ConnectOptions options) {
        if (options.protocol() == Protocol.RESP3) {
            addHello(options);
        } else {
            addLoginAndName(options);
        }
        if (options.database() != 0) {
            add("SELECT", Integer.toString(options.database()));
        }
        if (options.protocol() == Protocol.RESP2) {
            add("PING");
        }
    }

    private void addHello(ConnectOptions options) {
        List<String> hello = new ArrayList<>(List.of("HELLO", "3"));
        if (options.username() != null || options.password() != null) {
            hello.addAll(List.of("AUTH", Objects.requireNonNullElse(options.username(), "default"), password(options)));
        }
        if (options.clientName() != null) {
            hello.addAll(List.of("SETNAME", options.clientName()));
        }
        add(hello.toArray(String[]::new));
    }

    private void addLoginAndName(ConnectOptions options) {
        if (options.username() != null) {
            add("AUTH", options.username(), password(options));
        } else if (options.password() != null) {
            add("AUTH", password(options));
        }
        if (options.clientName() != null) {
            add("CLIENT", "SETNAME", options.clientName());
        }
    }

    private static String password(ConnectOptions options) {
        return Objects.requireNonNullElse(options.password(), "");
    }

    private void add(String... arguments) {
        steps.add(CommandSpec.raw(arguments));
    }

    @Override
    public int size() {
        return steps.size();
    }

    @Override
    public CommandSpec<?> command(int index) {
        return steps.get(index);
    }

    @Override
    public void accept(int index, ReplyReader in) {
        String step = steps.get(index).name();
        Reply reply = in.reply();
        RedisException refusal;
        if (reply instanceof Reply.ErrorReply error) {
            refusal = diagnosis.refused(step, error);
            if (refusal == null && step.equals("CLIENT")) {
                LoggerFactory.getLogger(Handshake.class).debug("The server refused to set client_name");
            }
        } else if (!clusterNode && "cluster".equals(field(reply, "mode"))) {
            refusal = diagnosis.unexpectedCluster();
        } else {
            refusal = confirms(step, reply) ? null : diagnosis.unexpected(step);
        }
        if (refusal != null) {
            fail(refusal);
        }
    }

    private boolean confirms(String step, Reply reply) {
        if (step.equals("HELLO")) {
            server = new ServerInfo(field(reply, "server"), field(reply, "version"), roleIn(reply));
            clientId = value(reply, "id") instanceof Reply.Int id ? id.asLong() : 0;
            return reply instanceof Reply.Map;
        }
        String expected = switch (step) {
            case "RESET" -> "RESET";
            case "PING" -> "PONG";
            default -> "OK";
        };
        return reply instanceof Reply.SimpleString status && status.value().equals(expected);
    }

    private static Role roleIn(Reply hello) {
        String role = field(hello, "role");
        return role == null ? Role.UNKNOWN : role.equals("master") ? Role.PRIMARY : Role.REPLICA;
    }

    private static @Nullable String field(Reply hello, String name) {
        Reply value = value(hello, name);
        return value != null && isText(value) ? value.asString() : null;
    }

    private static @Nullable Reply value(Reply hello, String name) {
        if (hello instanceof Reply.Map map) {
            for (Reply.Entry entry : map.entries()) {
                if (isText(entry.key()) && entry.key().asString().equals(name)) {
                    return entry.value();
                }
            }
        }
        return null;
    }

    private static boolean isText(Reply reply) {
        return reply instanceof Reply.BulkString || reply instanceof Reply.SimpleString;
    }

    @Override
    public void finish() {
        succeed(server);
    }

    @Override
    protected RedisException exception(Failure failure, boolean written) {
        return diagnosis.interrupted(failure);
    }
}
