package io.arknet.redis.args;

import org.jspecify.annotations.Nullable;

/** Where {@code COPY} puts the copy, and whether it may overwrite a key. */
public final class CopyOptions extends ValueObject {
    private final @Nullable Integer database;
    private final boolean replaces;

    private CopyOptions(@Nullable Integer database, boolean replaces) {
        this.database = database;
        this.replaces = replaces;
    }

    /** Copies within the connection's database, unless the destination exists. */
    public static CopyOptions defaults() {
        return new CopyOptions(null, false);
    }

    /** Puts the copy in another database. */
    public CopyOptions toDatabase(int database) {
        return new CopyOptions(database, replaces);
    }

    /** Overwrites the destination if it exists. */
    public CopyOptions replace() {
        return new CopyOptions(database, true);
    }

    public @Nullable Integer database() {
        return database;
    }

    public boolean replaces() {
        return replaces;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {database, replaces};
    }
}
