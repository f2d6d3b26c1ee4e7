package io.arknet.redis.internal.connection;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sets protocol, login, name and database in one round trip. It succeeds only when every step is confirmed, because a
 * command behind a failed step would run as the default user or in database 0.
 */
final class Handshake extends Request<ServerInfo> {
    /** Why it is sent. */
    enum Purpose {
        CONNECT,
        /** As {@link #CONNECT}, without naming the library: some proxies hang up on {@code CLIENT}. */
        CONNECT_UNNAMED,
        RESET,
        /** The rest of a {@link #RESET} that {@linkplain #leavesLogin left the login}. */
        AFTER_RESET
    }

    enum Step {
        RESET("RESET"),
        HELLO(null),
        AUTH("OK"),
        SETNAME("OK"),
        SETINFO("OK"),
        ID(null),
        SELECT("OK"),
        PING("PONG");

        /** The status that confirms it, or null if it has another kind of reply. */
        private final @Nullable String confirmation;

        Step(@Nullable String confirmation) {
            this.confirmation = confirmation;
        }
    }

    private static final String LIBRARY = "arknet-redis";

    private final List<Step> steps = new ArrayList<>();
    private final List<CommandSpec<?>> commands = new ArrayList<>();
    private final Diagnosis diagnosis;
    private final boolean clusterNode;
    private final boolean leavesLogin;
    private long clientId;
    private ServerInfo server = ServerInfo.UNKNOWN;

    Handshake(Login login, Purpose purpose, boolean clusterNode, boolean tls) {
        super(Cost.NONE);
        this.diagnosis = new Diagnosis(login.options(), tls);
        this.clusterNode = clusterNode;
        // The server does not answer a failed login while another reply is pending.
        this.leavesLogin = purpose == Purpose.RESET && login.options().password() != null;
        if (purpose == Purpose.RESET) {
            add(Step.RESET, "RESET");
        }
        if (!leavesLogin) {
            addSetUp(login, purpose);
        }
    }

    /** Whether it is only the {@code RESET}, which another handshake must follow. */
    boolean leavesLogin() {
        return leavesLogin;
    }

    /** 0 if the server has not said. */
    long clientId() {
        return clientId;
    }

    private void addSetUp(Login login, Purpose purpose) {
        ConnectOptions options = login.options();
        if (options.protocol() == Protocol.RESP3) {
            addHello(options);
        } else {
            addLoginAndName(login);
        }
        if (purpose == Purpose.CONNECT) {
            addLibrary(); // RESET keeps it.
        }
        if (options.protocol() == Protocol.RESP2
                && login.expiry() != Deadlines.NEVER
                && purpose != Purpose.CONNECT_UNNAMED) {
            add(Step.ID, "CLIENT", "ID"); // To interrupt a blocking command for the next login.
        }
        if (options.database() != 0) {
            add(Step.SELECT, "SELECT", Integer.toString(options.database()));
        }
        if (options.protocol() == Protocol.RESP2) {
            add(Step.PING, "PING");
        }
    }

    private void addHello(ConnectOptions options) {
        List<String> hello = new ArrayList<>(List.of("HELLO", "3"));
        if (options.password() != null) {
            hello.addAll(
                    List.of("AUTH", Objects.requireNonNullElse(options.username(), "default"), options.password()));
        }
        if (options.clientName() != null) {
            hello.addAll(List.of("SETNAME", options.clientName()));
        }
        add(Step.HELLO, hello.toArray(new String[0]));
    }

    private void addLoginAndName(Login login) {
        CommandSpec<?> auth = login.auth();
        if (auth != null) {
            steps.add(Step.AUTH);
            commands.add(auth);
        }
        String name = login.options().clientName();
        if (name != null) {
            add(Step.SETNAME, "CLIENT", "SETNAME", name);
        }
    }

    private void addLibrary() {
        add(Step.SETINFO, "CLIENT", "SETINFO", "LIB-NAME", LIBRARY);
        String version = Handshake.class.getPackage().getImplementationVersion();
        if (version != null) {
            add(Step.SETINFO, "CLIENT", "SETINFO", "LIB-VER", version);
        }
    }

    private void add(Step step, String... arguments) {
        steps.add(step);
        commands.add(CommandSpec.raw(arguments));
    }

    @Override
    public int size() {
        return steps.size();
    }

    @Override
    public CommandSpec<?> command(int index) {
        return commands.get(index);
    }

    @Override
    public void accept(int index, ReplyReader in) {
        Step step = steps.get(index);
        Reply reply = in.reply();
        RedisException refusal;
        if (reply instanceof Reply.ErrorReply error) {
            refusal = diagnosis.refused(step, error);
            if (refusal == null && step == Step.SETNAME) {
                Log.debug(Log.CLIENT, "The server refused to set client_name");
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

    private boolean confirms(Step step, Reply reply) {
        if (step == Step.HELLO) {
            server = new ServerInfo(field(reply, "server"), field(reply, "version"), Role.named(field(reply, "role")));
            clientId = value(reply, "id") instanceof Reply.Int id ? id.asLong() : 0;
            return reply instanceof Reply.Map;
        }
        if (step == Step.ID && reply instanceof Reply.Int id) {
            clientId = id.asLong();
        }
        return step == Step.SETINFO
                || step == Step.ID
                || (reply instanceof Reply.SimpleString status && status.value().equals(step.confirmation));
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
