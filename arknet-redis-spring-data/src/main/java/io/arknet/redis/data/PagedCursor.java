package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.result.ScanPage;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.KeyScanOptions;
import org.springframework.data.redis.core.ScanCursor;
import org.springframework.data.redis.core.ScanIteration;
import org.springframework.data.redis.core.ScanOptions;

/** A cursor over {@code SCAN} or one of its relatives. */
final class PagedCursor<E, T> extends ScanCursor<T> {
    private final Session session;
    private final BiFunction<String, io.arknet.redis.args.ScanOptions, Command<ScanPage<E>>> fetch;
    private final Function<E, T> converter;

    private PagedCursor(
            Session session,
            BiFunction<String, io.arknet.redis.args.ScanOptions, Command<ScanPage<E>>> fetch,
            @Nullable ScanOptions options,
            Function<E, T> converter) {
        super(options == null ? ScanOptions.NONE : options);
        this.session = session;
        this.fetch = fetch;
        this.converter = converter;
    }

    /** Fetches the first page. {@code fetch} gives the command for a cursor. */
    static <E, T> Cursor<T> open(
            Session session,
            BiFunction<String, io.arknet.redis.args.ScanOptions, Command<ScanPage<E>>> fetch,
            @Nullable ScanOptions options,
            Function<E, T> converter) {
        if (session.defers()) {
            throw new InvalidDataAccessApiUsageException("A scan cannot be part of a pipeline or transaction");
        }
        return new PagedCursor<>(session, fetch, options, converter).open();
    }

    @Override
    protected ScanIteration<T> doScan(CursorId cursor, ScanOptions options) {
        ScanPage<E> page =
                session.runNow(CommandGroup.build(() -> fetch.apply(cursor.getCursorId(), convert(options))));
        return new ScanIteration<>(CursorId.of(page.cursor()), CommandGroup.each(page.items(), converter));
    }

    /** Templates leave it to the cursor to close the connection that they opened for it. */
    @Override
    protected void doClose() {
        if (!session.defers()) {
            session.close();
        }
    }

    private static io.arknet.redis.args.ScanOptions convert(ScanOptions options) {
        byte[] pattern = options.getBytePattern();
        Long count = options.getCount();
        var converted = pattern == null
                ? io.arknet.redis.args.ScanOptions.all()
                : io.arknet.redis.args.ScanOptions.matching(pattern);
        if (count != null) {
            converted = converted.withCount((int) Math.max(0, Math.min(count, Integer.MAX_VALUE)));
        }
        return options instanceof KeyScanOptions typed && typed.getType() != null
                ? converted.withType(typed.getType())
                : converted;
    }
}
