package io.arknet.redis.internal.connection;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Credentials;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a connection logs in with.
 *
 * @param options with the supplier's username and password in its place
 * @param expiry on the loop's clock, or {@link Deadlines#NEVER}
 */
record Login(ConnectOptions options, long expiry) {
    static final class SupplierFailed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        SupplierFailed(Throwable cause) {
            super("The credentials supplier failed", cause);
        }
    }

    /** Asks the options' credentials supplier, if they have one, and may then block. */
    static Login of(ConnectOptions target, Loop clock) {
        Supplier<Credentials> supplier = target.credentials();
        if (supplier == null) {
            return new Login(target, Deadlines.NEVER);
        }
        try {
            Credentials supplied = Objects.requireNonNull(supplier.get(), "The supplier returned null");
            ConnectOptions options = target.toBuilder()
                    .credentials(null)
                    .username(supplied.username())
                    .password(supplied.password())
                    .build();
            return new Login(options, onClock(supplied.expiresAt(), clock.now()));
        } catch (Throwable thrown) {
            throw new SupplierFailed(thrown);
        }
    }

    private static long onClock(@Nullable Instant expiry, long now) {
        if (expiry == null) {
            return Deadlines.NEVER;
        }
        Duration left = Duration.between(Instant.now(), expiry);
        return left.isNegative() ? now : Deadlines.after(now, left);
    }

    /** Null if there is no password. */
    @Nullable
    CommandSpec<?> auth() {
        String username = options.username();
        String password = options.password();
        if (password == null) {
            return null;
        }
        return username == null ? CommandSpec.raw("AUTH", password) : CommandSpec.raw("AUTH", username, password);
    }
}
