package io.arknet.redis.internal.pubsub;

import io.arknet.redis.Subscription;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One listener and its topics. */
final class Subscriber implements Subscription {
    enum State {
        /** The server has confirmed nothing yet, so a message on a shared topic is from before the call. */
        REQUESTED,
        PARTLY_CONFIRMED,
        /** Its caller has been told that it is subscribed, so it is restored after a reconnect. */
        ESTABLISHED
    }

    private final Subscriptions owner;
    final List<Topic> topics;
    final Mailbox<?, ?> mailbox;
    /** For the IO thread only. */
    State state = State.REQUESTED;

    Subscriber(Subscriptions owner, List<Topic> topics, Mailbox<?, ?> mailbox) {
        this.owner = owner;
        this.topics = topics;
        this.mailbox = mailbox;
    }

    @Override
    public CompletableFuture<Void> unsubscribe() {
        mailbox.close();
        return owner.removeLater(this);
    }
}
