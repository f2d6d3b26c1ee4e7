package io.arknet.redis;

import java.util.List;

/**
 * The outcome of a batch that got all its replies.
 *
 * @param aborted whether a transaction did not run because a watched key changed
 * @param errors the errors of single commands, in order; the server runs the others regardless and undoes nothing
 */
public record BatchResult(boolean aborted, List<RedisException> errors) {
    public BatchResult {
        errors = List.copyOf(errors);
    }

    /** Throws the first command's error, if there is one: for batches whose results nobody reads. */
    public void throwFirstError() {
        if (!errors.isEmpty()) {
            throw errors.get(0);
        }
    }
}
