package io.arknet.redis.args;

import io.arknet.redis.result.StreamId;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What {@code xclaim} records about the entries that it claims. A null keeps the usual behaviour.
 *
 * @param idle how long ago they count as delivered
 * @param deliveredAt when they count as delivered, which is the other way to say that
 * @param deliveryCount how often they count as delivered
 * @param force whether entries of the stream that are not pending are claimed too
 * @param lastDeliveredId where the group moves to, unless it is further on already
 */
public record XClaimOptions(
        @Nullable Duration idle,
        @Nullable Instant deliveredAt,
        @Nullable Long deliveryCount,
        boolean force,
        @Nullable StreamId lastDeliveredId) {
    public XClaimOptions {
        if (idle != null && deliveredAt != null) {
            throw new IllegalArgumentException("Give either an idle time or a delivery time, not both");
        }
    }

    /** As without options: claimed entries count as delivered once more, just now. */
    public static XClaimOptions defaults() {
        return new XClaimOptions(null, null, null, false, null);
    }

    /** Dates the delivery this long ago ({@code IDLE}). */
    public XClaimOptions withIdle(Duration idle) {
        return new XClaimOptions(idle, deliveredAt, deliveryCount, force, lastDeliveredId);
    }

    /** Dates the delivery at a time in the past ({@code TIME}). */
    public XClaimOptions withDeliveredAt(Instant deliveredAt) {
        return new XClaimOptions(idle, deliveredAt, deliveryCount, force, lastDeliveredId);
    }

    /** Sets the number of deliveries ({@code RETRYCOUNT}). */
    public XClaimOptions withDeliveryCount(long deliveryCount) {
        return new XClaimOptions(idle, deliveredAt, deliveryCount, force, lastDeliveredId);
    }

    /** Also claims entries that are in the stream but not pending ({@code FORCE}). */
    public XClaimOptions withForce() {
        return new XClaimOptions(idle, deliveredAt, deliveryCount, true, lastDeliveredId);
    }

    /** Moves the group forward to this ID ({@code LASTID}). */
    public XClaimOptions withLastDeliveredId(StreamId lastDeliveredId) {
        return new XClaimOptions(idle, deliveredAt, deliveryCount, force, lastDeliveredId);
    }
}
