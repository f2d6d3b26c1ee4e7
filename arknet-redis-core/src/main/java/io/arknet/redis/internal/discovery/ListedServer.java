package io.arknet.redis.internal.discovery;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.HelloQuery;
import io.arknet.redis.internal.connection.InternalRequest;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps the latest word of one of the {@code servers} on its own part in replication. */
final class ListedServer extends Monitor {
    /**
     * What it has said. A server that refuses {@code INFO} tells only its role.
     *
     * @param history the replication id, which a replica shares with its primary
     * @param linked false for a replica that has lost its primary, or is still fetching the data
     * @param bare true of a primary that has no replica and was not promoted, such as a replica that has restarted empty
     */
    record Report(Role role, @Nullable String history, int replicas, boolean linked, boolean bare) {
        static Report of(Role role) {
            return new Report(role, null, 0, true, false);
        }

        static Report ofInfo(String info) {
            Map<String, String> fields = new HashMap<>();
            info.lines()
                    .map(line -> line.split(":", 2))
                    .filter(parts -> parts.length == 2)
                    .forEach(parts -> fields.put(parts[0], parts[1]));
            int replicas = (int) fields.keySet().stream()
                    .filter(name -> name.matches("slave\\d+"))
                    .count();
            return new Report(
                    Role.named(fields.get("role")),
                    fields.get("master_replid"),
                    replicas,
                    !"down".equals(fields.get("master_link_status")),
                    replicas == 0 && "-1".equals(fields.get("second_repl_offset")));
        }
    }

    private static final long POLL_INTERVAL = TimeUnit.MILLISECONDS.toNanos(500);

    /** After this silence it counts as down, which is soon enough for its reads to go elsewhere within their deadlines. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(2);

    private final Protocol protocol;
    private final Runnable onNews;
    private final Alarm reportExpiry;

    private @Nullable Report report;

    private boolean asking;
    private boolean refusesInfo;

    ListedServer(
            Loop loop,
            Address address,
            DialerFactory dialers,
            Protocol protocol,
            ClientOptions options,
            Runnable onNews) {
        super(loop, address, dialers, options);
        this.protocol = protocol;
        this.onNews = onNews;
        this.reportExpiry = new Alarm(loop, () -> noteDown("did not answer again after its connection was lost"));
    }

    /** Null while it is down, or has not been heard from yet. */
    @Nullable
    Report report() {
        return report;
    }

    @Override
    void ask(Connection asked) {
        if (asking) {
            return;
        }
        asking = true;
        long deadline = loop.now() + PATIENCE;
        if (refusesInfo) {
            HelloQuery.askRole(loop, asked, protocol, deadline, role -> take(asked, Report.of(role)));
            return;
        }
        var info = new InternalRequest("INFO", "replication") {
            Report said = Report.of(Role.UNKNOWN);

            @Override
            public void accept(int index, ReplyReader reply) {
                if (reply.isError()) {
                    refusesInfo = !ServerErrors.isTemporary(reply.text());
                } else {
                    said = Report.ofInfo(reply.text());
                    refusesInfo = said.role() == Role.UNKNOWN;
                }
            }
        };
        Callbacks.afterDone(info, loop, (done, lost) -> {
            if (refusesInfo && asked.equals(connection)) {
                asking = false;
                ask(asked);
            } else {
                take(asked, info.said);
            }
        });
        info.sendOn(asked, deadline);
    }

    private void take(Connection asked, Report said) {
        if (!asked.equals(connection)) {
            return;
        }
        asking = false;
        poll.ringBy(loop.now() + POLL_INTERVAL);
        if (said.role() == Role.UNKNOWN) {
            noteDown("did not tell its role in reply to INFO or HELLO");
        } else {
            reportExpiry.cancel();
            report = said;
            failure = null;
            onNews.run();
        }
    }

    private void noteDown(String because) {
        onDialFailed(new RedisException(ErrorCode.CONNECTION_FAILED, false, address + " " + because + ".", null));
    }

    @Override
    public void onConnected(Connection fresh, ServerInfo server) {
        connection = fresh;
        asking = refusesInfo = false;
        ask(fresh);
    }

    /** Its report stands until the next dial has told more, or one closed socket would send the writes to a rival. */
    @Override
    public void onLost(RedisException why) {
        super.onLost(why);
        if (report == null) {
            onDialFailed(why);
        } else {
            reportExpiry.ringBy(loop.now() + PATIENCE);
        }
    }

    @Override
    public void onDialFailed(RedisException why) {
        reportExpiry.cancel();
        report = null;
        failure = why;
        // In a task of its own: what follows closes other connections, and runs their callers' callbacks.
        loop.executeUnlessStopped(onNews);
    }

    @Override
    public void onPush(ReplyReader push) {}
}
