package io.arknet.redis.chaos;

import io.arknet.redis.ConnectOptions;
import java.util.List;
import java.util.SplittableRandom;

/** The servers of a run: how to reach them, what befalls them, and what they really ran. */
interface Deployment extends AutoCloseable {
    ConnectOptions target();

    /** Every key has one of these hash tags, which all callers share. */
    default List<String> tags() {
        return List.of("{one}");
    }

    /** Brings about the next fault, and returns when it is over. */
    void strike(SplittableRandom random, Findings findings) throws InterruptedException;

    /** How many faults even the shortest run must have. */
    int faultsPerRound();

    /** Removes and returns what has been appended to the list, by a way that has nothing to do with the client. */
    List<String> takeList(String tag, String key);

    /** Whether {@link #takeList} would not have to wait for a long fault to end. */
    default boolean isCalm() {
        return true;
    }

    /** Grows by one as the servers begin, and again as they cease, to be able to lose a write with this tag. */
    default int exposure(String tag) {
        return 0;
    }

    /** Whether a write that began at that {@link #exposure} and has ended by now may be lost with a primary. */
    default boolean mayLose(String tag, int exposureAtStart) {
        return exposureAtStart % 2 == 1 || exposure(tag) != exposureAtStart;
    }

    /** The fault that last made the servers able to lose a write with this tag. */
    default String latestExposure(String tag) {
        throw new IllegalStateException("These servers lose no write");
    }

    @Override
    void close();

    static List<String> strings(Object reply) {
        return reply == null
                ? List.of()
                : ((List<?>) reply).stream().map(String.class::cast).toList();
    }
}
