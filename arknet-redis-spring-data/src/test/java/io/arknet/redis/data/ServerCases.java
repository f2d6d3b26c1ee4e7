package io.arknet.redis.data;

import static io.arknet.redis.data.Dataset.MISSING;
import static io.arknet.redis.data.Dataset.TEXT;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisClient;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisServerCommands.FlushOption;
import org.springframework.data.redis.connection.RedisServerCommands.MigrateOption;
import org.springframework.data.redis.core.types.RedisClientInfo;

/** Administration, and the connection's own commands. Each effect is observed, then undone. */
final class ServerCases extends Cases {
    /** {@code other} is a second server, to replicate and to migrate to. */
    ServerCases(RedisServer other) {
        persistence();
        reports();
        twoServers(other);
        connection();
    }

    private void persistence() {
        affecting(ServerCases::savedInBackground).bgSave();
        affecting(ServerCases::savedInBackground).bgReWriteAof();
        affecting(ServerCases::saved).save();
        call().lastSave();
        call().flushDb();
        call().flushDb(FlushOption.ASYNC);
        call().flushAll();
        call().flushAll(FlushOption.SYNC);
        call().rewriteConfig();
    }

    private void reports() {
        call().dbSize();
        viewing(info -> ((Properties) info).getProperty("run_id")).info();
        call().info("cluster");
        call().getConfig("maxmemory-sam*");
        affecting(admin -> {
                    Object set = admin.sync().configGet("maxmemory-samples");
                    admin.sync().configSet("maxmemory-samples", "5");
                    return set;
                })
                .setConfig("maxmemory-samples", "7");
        call().setConfig("no-such-setting", "7");
        affecting(admin -> admin.sync().info("commandstats").get("cmdstat_xadd") == null)
                .resetConfigStats();
        roughly().time();
        roughly().time(TimeUnit.MICROSECONDS);
        viewing(clients -> ((List<?>) clients)
                        .stream().anyMatch(client -> "admin".equals(((RedisClientInfo) client).getName())))
                .getClientList();
        call().getClientName();
        leavingState().setClientName(b("named"));
        call().killClient("127.0.0.1", 1);
    }

    private void twoServers(RedisServer other) {
        Function<RedisClient, Object> role = admin -> {
            String master = admin.sync().info("replication").get("master_port");
            admin.call("REPLICAOF", "NO", "ONE");
            return master;
        };
        affecting(role).replicaOf(other.host(), other.port());
        affecting(role).replicaOfNoOne();

        RedisNode target = new RedisNode(other.host(), other.port());
        Function<RedisClient, Object> arrived = admin -> other.command("DEL", "text");
        affecting(arrived).migrate(TEXT, target, 0, null);
        affecting(arrived).migrate(MISSING, target, 0, null, 2000);
        affecting(arrived).migrate(TEXT, target, 0, MigrateOption.REPLACE, 2000);
        Case.Options copy = difference("Lettuce's driver ignores COPY, and removes the key", "now [] was [] 1");
        copy.effect = arrived;
        record(copy).migrate(TEXT, target, 0, MigrateOption.COPY, 2000);
    }

    private void connection() {
        call().ping();
        once().echo(b("ÿ"));
        once().publish(b("channel"), b("message"));
        call().isSubscribed();
        call().getSubscription();
        leavingState().select(1);
        leavingState().select(99);
        leavingState().watch(TEXT);
        leavingState().unwatch();
        leavingState().multi();
        leavingState().exec();
        leavingState().discard();
    }

    /** Waits for a background job, which starts only after the transaction that asked for it. */
    private static Object savedInBackground(RedisClient admin) {
        await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(2)).until(() -> {
            var info = admin.sync().info();
            return info.getLong("latest_fork_usec") > 0
                    && info.getLong("rdb_bgsave_in_progress") + info.getLong("aof_rewrite_in_progress") == 0;
        });
        return saved(admin);
    }

    /** Whether there is a snapshot of the dataset, which rewriting the append-only file does not make. */
    private static Object saved(RedisClient admin) {
        admin.sync().configResetstat();
        return admin.sync().info("persistence").getLong("rdb_changes_since_last_save") == 0;
    }
}
