package io.arknet.redis;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A login, as a {@linkplain ConnectOptions.Builder#credentials supplier} gives it. Immutable. */
public final class Credentials {
    private final @Nullable String username;
    private final String password;

    /** An empty username is none. */
    public Credentials(@Nullable String username, String password) {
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

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Credentials that
                && Objects.equals(username, that.username)
                && password.equals(that.password);
    }

    @Override
    public int hashCode() {
        return Objects.hash(username, password);
    }

    @Override
    public String toString() {
        return "Credentials[username=" + username + ", password=***]";
    }
}
