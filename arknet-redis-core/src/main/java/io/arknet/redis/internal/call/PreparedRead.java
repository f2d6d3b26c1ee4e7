package io.arknet.redis.internal.call;

/** A request whose first commands only prepare the connection for the read that comes right after them. */
public interface PreparedRead {
    int readIndex();

    /** Another command is being written between the preparation and the read. */
    void onPreparationInterrupted();
}
