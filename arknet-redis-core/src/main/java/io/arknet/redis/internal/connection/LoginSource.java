package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Asks the credentials supplier for the open connections to one server, once for all that ask together. */
final class LoginSource {
    /** Gets a login off the IO thread and reports on it, unless that takes too long. */
    interface Fetcher {
        void fetch(BiConsumer<@Nullable Login, @Nullable Throwable> outcome);
    }

    private final Loop loop;
    private final String endpoint;
    private final Fetcher fetcher;
    private final Set<LoginRenewal> waiting = new LinkedHashSet<>();
    private long askedAt;
    private boolean failing;

    LoginSource(Loop loop, String endpoint, Fetcher fetcher) {
        this.loop = loop;
        this.endpoint = endpoint;
        this.fetcher = fetcher;
    }

    /** Offers it the supplier's next answer. A renewal that is still waiting from last time has the supplier asked again. */
    void fetchFor(LoginRenewal renewal) {
        if (!waiting.add(renewal)) {
            if (loop.now() - askedAt < LoginRenewal.SHORTEST_PAUSE) {
                return;
            }
            noteFailure("the credentials supplier is slow to answer");
        } else if (waiting.size() > 1) {
            return;
        }
        askedAt = loop.now();
        fetcher.fetch((login, thrown) -> {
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
                    Log.CLIENT, "Renewing the login to " + endpoint + " failed: " + why + ". It is tried again.", null);
        }
    }

    void noteSuccess() {
        failing = false;
    }
}
