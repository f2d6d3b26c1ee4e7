package io.arknet.redis.data;

import io.arknet.redis.result.ScanPage;
import org.springframework.data.redis.core.ScanCursor;
import org.springframework.data.redis.core.ScanIteration;
import org.springframework.data.redis.core.ScanOptions;

/** A blocking cursor over {@code SCAN} or one of its relatives. */
final class PagedCursor<E, T> extends ScanCursor<T> {
    private final BlockingSession session;
    private final Pages<E, T> pages;

    PagedCursor(BlockingSession session, Pages<E, T> pages) {
        this.session = session;
        this.pages = pages;
    }

    @Override
    protected ScanIteration<T> doScan(CursorId cursor, ScanOptions unused) {
        ScanPage<E> page = session.runNow(pages.at(cursor.getCursorId()));
        return new ScanIteration<>(CursorId.of(page.cursor()), pages.items(page));
    }

    /** Templates leave it to the cursor to close the connection that they opened for it. */
    @Override
    protected void doClose() {
        if (!session.defers()) {
            session.close();
        }
    }
}
