package io.arknet.redis;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A login, as a {@linkplain ConnectOptions.Builder#credentials supplier} gives it.
 *
 * @param username the ACL user, or null for the server's default user
 */
public record Credentials(@Nullable String username, String password) {
    public Credentials {
        username = OptionChecks.emptyToNull(username);
        Objects.requireNonNull(password, "The password is null");
    }

    @Override
    public String toString() {
        return "Credentials[username=" + username + ", password=***]";
    }
}
