package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Scope;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.Trait;
import org.jspecify.annotations.Nullable;

/** What a borrower's commands have left on a connection, as their replies show it. Written by the IO thread. */
final class SessionState {
    private volatile boolean inMulti;
    private volatile boolean watching;
    private boolean otherLogin;

    /** @param error null if the command succeeded */
    void note(CommandSpec<?> command, @Nullable ServerError error) {
        if (command.scope() == Scope.SHARED) {
            return;
        }
        if (error == null && command.is(Trait.SWITCHES_SESSION)) {
            otherLogin |= command.is(Trait.LOGS_IN) || command.is(Trait.ENDS_TRANSACTION); // AUTH or RESET.
        }
        if (command.is(Trait.ENDS_TRANSACTION) && (error == null || error.discardsTransaction())) {
            inMulti = watching = false;
        } else if (error == null && command.is(Trait.BEGINS_TRANSACTION)) {
            inMulti = true;
        } else if (error == null && command.is(Trait.SETS_WATCH) && !inMulti) {
            watching = command.argumentCount() > 1; // UNWATCH names no key.
        }
    }

    /** The latest login was the client's own, not a borrower's. */
    void noteOwnLogin() {
        otherLogin = false;
    }

    /** Whether an {@code AUTH} would run at once, and undo nothing that a borrower has done. */
    boolean allowsLogin() {
        return !inMulti && !otherLogin;
    }

    /** For any thread. */
    boolean hasOpenTransaction() {
        return inMulti || watching;
    }
}
