package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.unsent;

import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Times;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;

/** Sends keys from this server straight to another. */
public final class MigrationCommands<K, V> extends Definitions<K, V> {
    public MigrationCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /**
     * Moves keys to another server, and returns false if none of them exists. A key that the target already has stays
     * here and fails the call, though the others move. This server does nothing else meanwhile.
     *
     * @param target its address as this server sees it, its database and its login. Only this server's {@code
     *     tls-cluster} setting can turn TLS on, so options that ask for TLS are refused.
     * @param timeout this server's longest wait for any one step; zero means a second. The call keeps its own deadline.
     */
    @SafeVarargs
    public final Command<Boolean> migrate(ConnectOptions target, Duration timeout, K... keys) {
        return migrate(target, timeout, Arrays.asList(keys), false);
    }

    /** As {@code migrate} for separate keys. With {@code replace} it overwrites those that the target already has. */
    public Command<Boolean> migrate(
            ConnectOptions target, Duration timeout, Collection<? extends K> keys, boolean replace) {
        return send(to(target, timeout).flag("REPLACE", replace), keys);
    }

    /** As {@code migrate}, but the keys also stay on this server. */
    public Command<Boolean> migrateCopy(
            ConnectOptions target, Duration timeout, Collection<? extends K> keys, boolean replace) {
        return send(to(target, timeout).arg("COPY").flag("REPLACE", replace), keys);
    }

    private Arguments<K, V> to(ConnectOptions target, Duration timeout) {
        if (target.tls()) {
            throw new IllegalArgumentException("MIGRATE cannot ask for TLS: the server uses it only if its tls-cluster"
                    + " setting is on. Check that, and give the target without TLS.");
        }
        if (target.credentials() != null) {
            throw new IllegalArgumentException("MIGRATE needs the target's username and password, not a supplier");
        }
        Arguments<K, V> command = write("MIGRATE")
                .arg(target.host())
                .arg(target.port())
                .arg("")
                .arg(target.database())
                .arg(Times.millis(timeout));
        String username = target.username();
        return username == null
                ? command.option("AUTH", target.password())
                : command.args("AUTH2", username, Objects.requireNonNullElse(target.password(), ""));
    }

    private Command<Boolean> send(Arguments<K, V> command, Collection<? extends K> keys) {
        return command.arg("KEYS")
                .keys(keys)
                .returns(keys.isEmpty() ? unsent(() -> false) : in -> !in.text().equals("NOKEY"));
    }
}
