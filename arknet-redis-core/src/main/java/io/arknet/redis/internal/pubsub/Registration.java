package io.arknet.redis.internal.pubsub;

/** One subscriber's use of one topic on one connection. It is never revived: a lost one is replaced. */
final class Registration {
    enum State {
        /** Its subscribe command has been written. */
        REQUESTED,
        /** The server sends its messages, but the call that adds the topic may yet fail. */
        CONFIRMED,
        ACTIVE,
        /** It still gets the messages that come ahead of the reply to its unsubscribe command. */
        DRAINING,
        /** It was refused, dropped by the server or given up, or its connection has closed. */
        LOST
    }

    final Subscriber subscriber;
    final Topic topic;
    final SubscriberConnection connection;
    State state = State.REQUESTED;

    Registration(Subscriber subscriber, Topic topic, SubscriberConnection connection) {
        this.subscriber = subscriber;
        this.topic = topic;
        this.connection = connection;
    }

    boolean isConfirmed() {
        return state == State.CONFIRMED || state == State.ACTIVE;
    }

    boolean isWanted() {
        return state == State.REQUESTED || isConfirmed();
    }

    boolean getsMessages() {
        return state == State.ACTIVE || state == State.DRAINING;
    }
}
