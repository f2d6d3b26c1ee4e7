package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Which members are written to a sorted set or geo index, and which are counted. */
public final class ZAddOptions extends ValueObject {
    /** When an existing member takes the new score. */
    public enum Update {
        ALWAYS,
        NEVER,
        IF_GREATER,
        IF_LESS
    }

    private final boolean add;
    private final Update update;
    private final boolean countUpdates;

    private ZAddOptions(boolean add, Update update, boolean countUpdates) {
        requireNonNull(update, "The update rule is null");
        if (!add && update == Update.NEVER) {
            throw new IllegalArgumentException("These options would neither add nor update a member");
        }
        this.add = add;
        this.update = update;
        this.countUpdates = countUpdates;
    }

    /** Adds and updates, as without options. */
    public static ZAddOptions always() {
        return new ZAddOptions(true, Update.ALWAYS, false);
    }

    /** Only adds new members ({@code NX}). */
    public static ZAddOptions ifAbsent() {
        return new ZAddOptions(true, Update.NEVER, false);
    }

    /** Only updates existing members ({@code XX}). */
    public static ZAddOptions ifPresent() {
        return always().withoutAdding();
    }

    /** Adds new members, and only ever raises a score ({@code GT}). */
    public static ZAddOptions ifGreater() {
        return new ZAddOptions(true, Update.IF_GREATER, false);
    }

    /** Adds new members, and only ever lowers a score ({@code LT}). */
    public static ZAddOptions ifLess() {
        return new ZAddOptions(true, Update.IF_LESS, false);
    }

    /** Leaves out members that are not in the set yet ({@code XX}). */
    public ZAddOptions withoutAdding() {
        return new ZAddOptions(false, update, countUpdates);
    }

    /** Counts members whose score changed, as well as added ones ({@code CH}). */
    public ZAddOptions withUpdatesCounted() {
        return new ZAddOptions(add, update, true);
    }

    /** Whether members that are not in the set yet are added. */
    public boolean add() {
        return add;
    }

    /** What happens to members that are already there. */
    public Update update() {
        return update;
    }

    /** Whether the result counts changed members as well as added ones. */
    public boolean countUpdates() {
        return countUpdates;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {add, update, countUpdates};
    }
}
