package io.arknet.redis.args;

import io.arknet.redis.result.StreamId;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What {@code xclaim} records about the entries that it claims. A null keeps the usual behaviour. */
public final class XClaimOptions extends ValueObject {
    private final @Nullable Duration idle;
    private final @Nullable Instant deliveredAt;
    private final @Nullable Long deliveryCount;
    private final boolean force;
    private final @Nullable StreamId lastDeliveredId;

    private XClaimOptions(
            @Nullable Duration idle,
            @Nullable Instant deliveredAt,
            @Nullable Long deliveryCount,
            boolean force,
            @Nullable StreamId lastDeliveredId) {
        if (idle != null && deliveredAt != null) {
            throw new IllegalArgumentException("Give either an idle time or a delivery time, not both");
        }
        this.idle = idle;
        this.deliveredAt = deliveredAt;
        this.deliveryCount = deliveryCount;
        this.force = force;
        this.lastDeliveredId = lastDeliveredId;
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

    /** How long ago they count as delivered. */
    public @Nullable Duration idle() {
        return idle;
    }

    /** When they count as delivered, which is the other way to say that. */
    public @Nullable Instant deliveredAt() {
        return deliveredAt;
    }

    /** How often they count as delivered. */
    public @Nullable Long deliveryCount() {
        return deliveryCount;
    }

    /** Whether entries of the stream that are not pending are claimed too. */
    public boolean force() {
        return force;
    }

    /** Where the group moves to, unless it is further on already. */
    public @Nullable StreamId lastDeliveredId() {
        return lastDeliveredId;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {idle, deliveredAt, deliveryCount, force, lastDeliveredId};
    }
}
