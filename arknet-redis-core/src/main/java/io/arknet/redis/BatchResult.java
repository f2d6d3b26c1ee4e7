package io.arknet.redis;

import java.util.List;

/**
 * The outcome of a batch that got all its replies.
 *
 * <p>Only the client implements this, and it may gain methods.
 */
public interface BatchResult {
    /** Whether a transaction did not run because a watched key changed. */
    boolean aborted();

    /** The errors of single commands, in order. The server runs the others regardless and undoes nothing. */
    List<RedisException> errors();

    /** Throws the first command's error, if there is one: for batches whose results nobody reads. */
    default void throwFirstError() {
        if (!errors().isEmpty()) {
            throw errors().get(0);
        }
    }
}
