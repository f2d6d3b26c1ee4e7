package io.arknet.redis;

import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A login, as a {@linkplain ConnectOptions.Builder#credentials supplier} gives it. Immutable. */
public final class Credentials {
    private final @Nullable String username;
    private final String password;
    private final @Nullable Instant expiresAt;

    /** A login that does not expire. An empty username is none. */
    public Credentials(@Nullable String username, String password) {
        this(username, password, null);
    }

    /** A login that the server accepts until the given time, before which every open connection logs in again. */
    public Credentials(@Nullable String username, String password, @Nullable Instant expiresAt) {
        this.expiresAt = expiresAt;
        this.username = OptionChecks.emptyToNull(username);
        this.password = Objects.requireNonNull(password, "The password is null");
    }

    /** The ACL user, or null for the server's default user. */
    public @Nullable String username() {
        return username;
    }

    public String password() {
        return password;
    }

    /** When the server stops accepting it, or null for never. */
    public @Nullable Instant expiresAt() {
        return expiresAt;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Credentials that
                && Objects.equals(username, that.username)
                && password.equals(that.password)
                && Objects.equals(expiresAt, that.expiresAt);
    }

    @Override
    public int hashCode() {
        return Objects.hash(username, password, expiresAt);
    }

    @Override
    public String toString() {
        return "Credentials[username=" + username + ", password=***"
                + (expiresAt == null ? "" : ", expiresAt=" + expiresAt) + "]";
    }
}
