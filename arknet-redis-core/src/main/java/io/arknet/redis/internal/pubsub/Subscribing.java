package io.arknet.redis.internal.pubsub;

import io.arknet.redis.Subscription;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.routing.Service;
import java.util.List;

/** A client's subscriptions, on one server or a cluster. */
public interface Subscribing extends Service, RequestSink {
    /** Where mailboxes run their listeners. */
    Listeners listeners();

    /** The request that subscribes a listener, to be passed to {@link #submit}. */
    Request<Subscription> request(List<Topic> topics, Mailbox<?, ?> mailbox);
}
