package io.arknet.redis.internal.routing;

import io.arknet.redis.ConnectionEvent;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.GuardedFuture;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.status.ConnectedEvent;
import io.arknet.redis.internal.status.EndedEvent;
import io.arknet.redis.internal.status.LostEvent;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells the log and the user's listeners of each loss and recovery once, however many attempts lie between. */
public final class ConnectionReporter {
    private final String endpoint;
    private final List<Consumer<? super ConnectionEvent>> listeners = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();
    private boolean refusalLogged;

    public ConnectionReporter(String endpoint) {
        this.endpoint = endpoint;
    }

    public void addListener(Consumer<? super ConnectionEvent> listener) {
        listeners.add(listener);
    }

    public void removeListener(Consumer<? super ConnectionEvent> listener) {
        listeners.remove(listener);
    }

    /** A new future that gets the value if the first attempt succeeds, and otherwise its failure, unwrapped. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback only passes the outcome on.
    public <T extends @Nullable Object> CompletableFuture<T> firstAttempt(@Nullable T value) {
        CompletableFuture<T> outcome = new GuardedFuture<>();
        firstAttempt.whenComplete((connected, failure) -> {
            if (failure == null) {
                outcome.complete(value);
            } else {
                outcome.completeExceptionally(failure);
            }
        });
        return outcome;
    }

    public void connected(String server) {
        refusalLogged = false;
        if (firstAttempt.isDone()) {
            Log.info(Log.CLIENT, "Connected to " + server);
        }
        publish(new ConnectedEvent(server));
    }

    /** The first attempt has succeeded, unless it is over. */
    public void ready() {
        firstAttempt.complete(null);
    }

    public void lost(String server, RedisException why) {
        Log.warn(Log.CLIENT, why.getMessage(), null);
        publish(new LostEvent(server, why));
    }

    public void dialFailed(RedisException why) {
        if (firstAttempt.completeExceptionally(why)) {
            return; // Whoever started the client reports this one.
        }
        // Unlike an outage, a refusal will not pass by itself, so someone has to hear of it.
        if (why instanceof HandshakeException && !refusalLogged) {
            refusalLogged = true;
            Log.error(Log.CLIENT, why.getMessage() + " The client keeps trying.", null);
        } else {
            Log.debug(Log.CLIENT, why.getMessage());
        }
    }

    public void ended(RedisException why) {
        firstAttempt.completeExceptionally(why);
        publish(new EndedEvent(endpoint));
        listeners.clear();
    }

    private void publish(ConnectionEvent event) {
        listeners.forEach(listener -> Callbacks.deliver(listener, event));
    }
}
