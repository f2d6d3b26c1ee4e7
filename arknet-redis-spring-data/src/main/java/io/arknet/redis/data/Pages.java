package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.result.ScanPage;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.core.KeyScanOptions;
import org.springframework.data.redis.core.ScanOptions;

/** How to fetch and read each page of {@code SCAN} or one of its relatives. */
final class Pages<E, T> {
    private final BiFunction<String, io.arknet.redis.args.ScanOptions, Command<ScanPage<E>>> fetch;
    private final ScanOptions options;
    private final Function<E, T> converter;

    /** @param fetch gives the command for a cursor */
    Pages(
            BiFunction<String, io.arknet.redis.args.ScanOptions, Command<ScanPage<E>>> fetch,
            @Nullable ScanOptions options,
            Function<E, T> converter) {
        this.fetch = fetch;
        this.options = options == null ? ScanOptions.NONE : options;
        this.converter = converter;
    }

    Command<ScanPage<E>> at(String cursor) {
        return CommandGroup.build(() -> fetch.apply(cursor, clientOptions()));
    }

    List<T> items(ScanPage<E> page) {
        return CommandGroup.each(page.items(), converter);
    }

    private io.arknet.redis.args.ScanOptions clientOptions() {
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
