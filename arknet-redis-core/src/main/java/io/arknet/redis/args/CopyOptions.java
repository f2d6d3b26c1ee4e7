package io.arknet.redis.args;

import org.jspecify.annotations.Nullable;

/** Where {@code COPY} puts the copy, and whether it may overwrite a key. */
public record CopyOptions(@Nullable Integer database, boolean replaces) {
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
}
