package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.KeyScanOptions;
import org.springframework.data.redis.core.ScanCursor;
import org.springframework.data.redis.core.ScanIteration;
import org.springframework.data.redis.core.ScanOptions;

/** A cursor over {@code SCAN} or one of its relatives. */
final class PagedCursor<T> extends ScanCursor<T> {
    private final Session session;
    private final Supplier<CustomCommand> start;
    private final Function<Reply, List<T>> items;

    private PagedCursor(
            Session session,
            Supplier<CustomCommand> start,
            @Nullable ScanOptions options,
            Function<Reply, List<T>> items) {
        super(options == null ? ScanOptions.NONE : options);
        this.session = session;
        this.start = start;
        this.items = items;
    }

    /** Fetches the first page. {@code start} gives the command up to its cursor. */
    static <T> Cursor<T> open(
            Session session,
            Supplier<CustomCommand> start,
            @Nullable ScanOptions options,
            Function<Reply, List<T>> items) {
        if (session.defers()) {
            throw new InvalidDataAccessApiUsageException("A scan cannot be part of a pipeline or transaction");
        }
        return new PagedCursor<>(session, start, options, items).open();
    }

    @Override
    protected ScanIteration<T> doScan(CursorId cursor, ScanOptions options) {
        return session.runNow(CommandGroup.build(() -> page(cursor, options)));
    }

    /** Templates leave it to the cursor to close the connection that they opened for it. */
    @Override
    protected void doClose() {
        if (!session.defers()) {
            session.close();
        }
    }

    private Command<ScanIteration<T>> page(CursorId cursor, ScanOptions options) {
        CustomCommand command = start.get()
                .arg(cursor.getCursorId())
                .option("MATCH", options.getBytePattern())
                .option("COUNT", options.getCount());
        if (options instanceof KeyScanOptions typed && typed.getType() != null) {
            command.arg("TYPE").arg(typed.getType());
        }
        return command.returns(reply -> {
            List<Reply> page = reply.asList();
            return new ScanIteration<>(CursorId.of(page.get(0).asString()), items.apply(page.get(1)));
        });
    }
}
