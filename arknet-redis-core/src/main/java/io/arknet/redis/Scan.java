package io.arknet.redis;

import io.arknet.redis.result.ScanPage;
import io.arknet.redis.result.Undecodable;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * A scan that fetches each page when the one before is used up. Every iteration starts afresh, and holds nothing that
 * needs closing. What exists throughout is found at least once; the server may repeat an element.
 */
public final class Scan<T> implements Iterable<T> {
    private final Function<String, ScanPage<T>> fetch;

    Scan(Function<String, ScanPage<T>> fetch) {
        this.fetch = fetch;
    }

    /** The same scan, which passes each element that the codec cannot decode to a handler and goes on. */
    public Scan<T> onUndecodable(Consumer<? super Undecodable> handler) {
        return new Scan<>(cursor -> {
            Decoded<ScanPage<T>> page = Decoded.of(() -> fetch.apply(cursor));
            page.undecodable().forEach(handler);
            return page.value();
        });
    }

    /** The same elements as a stream, which fetches nothing until it is consumed. */
    public Stream<T> stream() {
        return StreamSupport.stream(spliterator(), false);
    }

    /**
     * After a failed fetch, the iterator can be asked again and goes on from the same place; after a {@link
     * CodecException}, with that page's other elements.
     */
    @Override
    public Iterator<T> iterator() {
        return new Iterator<>() {
            private Iterator<T> items = Collections.emptyIterator();
            private String cursor = ScanPage.START;
            private boolean lastPage;

            @Override
            public boolean hasNext() {
                while (!items.hasNext() && !lastPage) {
                    try {
                        turnTo(fetch.apply(cursor));
                    } catch (CodecException partly) {
                        turnTo(Objects.requireNonNull(partly.partial()));
                        throw partly;
                    }
                }
                return items.hasNext();
            }

            private void turnTo(ScanPage<T> page) {
                items = page.items().iterator();
                cursor = page.cursor();
                lastPage = page.isLast();
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return items.next();
            }
        };
    }
}
