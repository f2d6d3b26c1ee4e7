package io.arknet.redis.internal.connection;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Log;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Asks the credentials supplier for the open connections to one server, once for all that ask together. */
final class LoginSource {
    private final IoThread io;
    private final ConnectOptions target;
    private final Duration timeout;
    private final Set<LoginRenewal> waiting = new LinkedHashSet<>();
    private long askedAt;
    private boolean failing;

    LoginSource(IoThread io, ConnectOptions target, Duration timeout) {
        this.io = io;
        this.target = target;
        this.timeout = timeout;
    }

    /** Offers it the supplier's next answer. A renewal that is still waiting from last time has the supplier asked again. */
    void fetchFor(LoginRenewal renewal) {
        if (!waiting.add(renewal)) {
            if (io.now() - askedAt < LoginRenewal.SHORTEST_PAUSE) {
                return;
            }
            noteFailure("the credentials supplier is slow to answer");
        } else if (waiting.size() > 1) {
            return;
        }
        askedAt = io.now();
        io.offload(() -> Login.of(target, io), Deadlines.after(askedAt, timeout), (login, thrown) -> {
            List<LoginRenewal> served = List.copyOf(waiting);
            waiting.clear();
            if (login != null) {
                served.forEach(each -> each.offer(login));
            } else if (thrown != null && thrown.getCause() != null) {
                // Only its class: what a supplier throws may quote a secret.
                noteFailure("the credentials supplier threw "
                        + thrown.getCause().getClass().getName());
            }
        });
    }

    void forget(LoginRenewal renewal) {
        waiting.remove(renewal);
    }

    /** Logs the first failure since a connection last logged in again. */
    void noteFailure(String why) {
        if (!failing) {
            failing = true;
            Log.warn(
                    Log.CLIENT,
                    "Renewing the login to " + target.endpoint() + " failed: " + why + ". It is tried again.",
                    null);
        }
    }

    void noteSuccess() {
        failing = false;
    }
}
