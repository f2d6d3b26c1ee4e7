package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How much {@code xread} and {@code xreadgroup} read, and how long they wait. */
public final class XReadOptions extends ValueObject {
    private final @Nullable Long count;
    private final @Nullable Duration block;
    private final boolean noAck;

    private XReadOptions(@Nullable Long count, @Nullable Duration block, boolean noAck) {
        // The server would take it to mean all.
        if (count != null && count < 1) {
            throw new IllegalArgumentException("The count must be positive, but is " + count);
        }
        this.count = count;
        this.block = block;
        this.noAck = noAck;
    }

    /** Reads all there is and does not wait, as without options. */
    public static XReadOptions all() {
        return new XReadOptions(null, null, false);
    }

    /** Reads up to this many entries from each stream. */
    public static XReadOptions count(long count) {
        return new XReadOptions(count, null, false);
    }

    /** Waits this long if there is nothing to read. Zero waits for ever. */
    public XReadOptions withBlock(Duration timeout) {
        return new XReadOptions(count, requireNonNull(timeout, "The timeout is null"), noAck);
    }

    /** Takes entries as acknowledged on delivery, so a crash loses them. Only for {@code xreadgroup}. */
    public XReadOptions withNoAck() {
        return new XReadOptions(count, block, true);
    }

    /** How many entries to return from each stream at most, or null for all. */
    public @Nullable Long count() {
        return count;
    }

    /** How long to wait if there are none: zero for ever, null not at all. */
    public @Nullable Duration block() {
        return block;
    }

    /** Whether delivered entries never become pending. */
    public boolean noAck() {
        return noAck;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {count, block, noAck};
    }
}
