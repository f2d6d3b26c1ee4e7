package io.arknet.redis;

import static io.arknet.redis.OptionChecks.positiveInt;

/** Bounds on what the server may send. All are positive, and sizes are at most 1 GiB. Immutable. */
public final class ResponseLimits {
    private static final int MAX_BYTES = 1 << 30;
    private static final int MAX_DEPTH = 128;

    private final int maxBufferBytes;
    private final int maxMessageBytes;
    private final int maxBulkBytes;
    private final int maxLineBytes;
    private final int maxValues;
    private final int maxDepth;

    private ResponseLimits(Builder builder) {
        maxBufferBytes = positiveInt("response_limits.max_buffer_bytes", builder.maxBufferBytes, MAX_BYTES);
        maxMessageBytes = positiveInt("response_limits.max_message_bytes", builder.maxMessageBytes, MAX_BYTES);
        maxBulkBytes = positiveInt("response_limits.max_bulk_bytes", builder.maxBulkBytes, MAX_BYTES);
        maxLineBytes = positiveInt("response_limits.max_line_bytes", builder.maxLineBytes, MAX_BYTES);
        maxValues = positiveInt("response_limits.max_values", builder.maxValues, Integer.MAX_VALUE);
        maxDepth = positiveInt("response_limits.max_depth", builder.maxDepth, MAX_DEPTH);
    }

    /** A builder that starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Every option at its default. */
    public static ResponseLimits defaults() {
        return builder().build();
    }

    /** A builder that starts from these values. */
    public Builder toBuilder() {
        return builder()
                .maxBufferBytes(maxBufferBytes)
                .maxMessageBytes(maxMessageBytes)
                .maxBulkBytes(maxBulkBytes)
                .maxLineBytes(maxLineBytes)
                .maxValues(maxValues)
                .maxDepth(maxDepth);
    }

    /** Input buffered but not yet decoded; more closes the connection. Default: 64 MiB. */
    public int maxBufferBytes() {
        return maxBufferBytes;
    }

    /** The size of one RESP message; a larger one fails only its own request. Default: 64 MiB. */
    public int maxMessageBytes() {
        return maxMessageBytes;
    }

    /** The size of one bulk value; a larger one fails only its own request. Default: 64 MiB. */
    public int maxBulkBytes() {
        return maxBulkBytes;
    }

    /** The length of one line; a longer one closes the connection. Default: 64 KiB. */
    public int maxLineBytes() {
        return maxLineBytes;
    }

    /** Values in one message, nested ones included; more fail only their own request. Default: 1,048,576. */
    public int maxValues() {
        return maxValues;
    }

    /** Levels of nesting, at most 128; more close the connection. Default: 64. */
    public int maxDepth() {
        return maxDepth;
    }

    @Override
    public String toString() {
        return "ResponseLimits[maxBufferBytes=" + maxBufferBytes + ", maxMessageBytes=" + maxMessageBytes
                + ", maxBulkBytes=" + maxBulkBytes + ", maxLineBytes=" + maxLineBytes + ", maxValues=" + maxValues
                + ", maxDepth=" + maxDepth + "]";
    }

    /** Collects values, which {@link #build()} checks. */
    public static final class Builder {
        private long maxBufferBytes = 64 << 20;
        private long maxMessageBytes = 64 << 20;
        private long maxBulkBytes = 64 << 20;
        private long maxLineBytes = 64 << 10;
        private int maxValues = 1 << 20;
        private int maxDepth = 64;

        private Builder() {}

        /** Sets {@link ResponseLimits#maxBufferBytes()}. */
        public Builder maxBufferBytes(long maxBufferBytes) {
            this.maxBufferBytes = maxBufferBytes;
            return this;
        }

        /** Sets {@link ResponseLimits#maxMessageBytes()}. */
        public Builder maxMessageBytes(long maxMessageBytes) {
            this.maxMessageBytes = maxMessageBytes;
            return this;
        }

        /** Sets {@link ResponseLimits#maxBulkBytes()}. */
        public Builder maxBulkBytes(long maxBulkBytes) {
            this.maxBulkBytes = maxBulkBytes;
            return this;
        }

        /** Sets {@link ResponseLimits#maxLineBytes()}. */
        public Builder maxLineBytes(long maxLineBytes) {
            this.maxLineBytes = maxLineBytes;
            return this;
        }

        /** Sets {@link ResponseLimits#maxValues()}. */
        public Builder maxValues(int maxValues) {
            this.maxValues = maxValues;
            return this;
        }

        /** Sets {@link ResponseLimits#maxDepth()}. */
        public Builder maxDepth(int maxDepth) {
            this.maxDepth = maxDepth;
            return this;
        }

        /**
         * Builds the limits.
         *
         * @throws InvalidOptionException if a value is bad
         */
        public ResponseLimits build() {
            return new ResponseLimits(this);
        }
    }
}
