package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** How {@code vadd} stores a vector. Give every element of one set the same quantization, links and reduction. */
public final class VAddOptions extends ValueObject {
    /** How a vector's components are stored. */
    public enum Quantization {
        /** As 32-bit floats. */
        NOQUANT,
        /** As 8-bit integers. */
        Q8,
        /** As one bit each. */
        BIN
    }

    private final @Nullable Quantization quantization;
    private final @Nullable Integer reducedDimensions;
    private final @Nullable Integer links;
    private final @Nullable Integer effort;
    private final @Nullable String attributes;
    private final boolean inBackground;

    private VAddOptions(
            @Nullable Quantization quantization,
            @Nullable Integer reducedDimensions,
            @Nullable Integer links,
            @Nullable Integer effort,
            @Nullable String attributes,
            boolean inBackground) {
        this.quantization = quantization;
        this.reducedDimensions = reducedDimensions;
        this.links = links;
        this.effort = effort;
        this.attributes = attributes;
        this.inBackground = inBackground;
    }

    /** The server's defaults, as without options. */
    public static VAddOptions defaults() {
        return new VAddOptions(null, null, null, null, null, false);
    }

    /** Trades precision for memory and speed. */
    public VAddOptions withQuantization(Quantization quantization) {
        return new VAddOptions(quantization, reducedDimensions, links, effort, attributes, inBackground);
    }

    /** Projects vectors onto this many dimensions ({@code REDUCE}). */
    public VAddOptions reducedTo(int dimensions) {
        return new VAddOptions(quantization, dimensions, links, effort, attributes, inBackground);
    }

    /** Links each element to this many neighbours ({@code M}). */
    public VAddOptions withLinks(int links) {
        return new VAddOptions(quantization, reducedDimensions, links, effort, attributes, inBackground);
    }

    /** Examines this many candidates for neighbours ({@code EF}). */
    public VAddOptions withEffort(int effort) {
        return new VAddOptions(quantization, reducedDimensions, links, effort, attributes, inBackground);
    }

    /** Gives the element a JSON object that searches can filter by ({@code SETATTR}). */
    public VAddOptions withAttributes(String json) {
        return new VAddOptions(
                quantization,
                reducedDimensions,
                links,
                effort,
                requireNonNull(json, "The attributes are null"),
                inBackground);
    }

    /** Finds the neighbours off the server's main thread ({@code CAS}). */
    public VAddOptions searchingInBackground() {
        return new VAddOptions(quantization, reducedDimensions, links, effort, attributes, true);
    }

    /** How components are stored, or null for the server's default, {@code Q8}. */
    public @Nullable Quantization quantization() {
        return quantization;
    }

    /** How many dimensions are stored, or null for all. */
    public @Nullable Integer reducedDimensions() {
        return reducedDimensions;
    }

    /** How many neighbours an element has, or null for the server's default. */
    public @Nullable Integer links() {
        return links;
    }

    /** How many candidates for neighbours are examined, or null for the server's default. */
    public @Nullable Integer effort() {
        return effort;
    }

    /** The element's attributes as JSON, or null to leave them as they are. */
    public @Nullable String attributes() {
        return attributes;
    }

    /** Whether neighbours are found off the server's main thread. */
    public boolean inBackground() {
        return inBackground;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {quantization, reducedDimensions, links, effort, attributes, inBackground};
    }
}
