package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.DOUBLE;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.pair;
import static io.arknet.redis.internal.command.Decoders.pairs;

import io.arknet.redis.Command;
import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScanPage;
import io.arknet.redis.result.ScoredValue;
import java.util.List;

/** Single steps of the four scans. */
public final class ScanCommands<K, V> extends Definitions<K, V> {
    public ScanCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Returns one page of keys, from {@link ScanPage#START} or the last page's cursor. See also {@code scanAll}. */
    public Command<ScanPage<K>> scan(String cursor, ScanOptions options) {
        return page(read("SCAN"), cursor, options, list(key()));
    }

    /** Returns one page of a hash's fields and values. See also {@code hscanAll}. */
    public Command<ScanPage<KeyValue<K, V>>> hscan(K key, String cursor, ScanOptions options) {
        return page(read("HSCAN").key(key), cursor, untyped(options), pairs(key(), value(), KeyValue::new));
    }

    /** Returns one page of a hash's fields, without their values. Needs Redis 7.4 or Valkey 8. */
    public Command<ScanPage<K>> hscanNovalues(K key, String cursor, ScanOptions options) {
        return page(read("HSCAN").key(key), cursor, untyped(options), list(key()), "NOVALUES");
    }

    /** Returns one page of a set's members. See also {@code sscanAll}. */
    public Command<ScanPage<V>> sscan(K key, String cursor, ScanOptions options) {
        return page(read("SSCAN").key(key), cursor, untyped(options), list(value()));
    }

    /** Returns one page of a sorted set's members and scores. See also {@code zscanAll}. */
    public Command<ScanPage<ScoredValue<V>>> zscan(K key, String cursor, ScanOptions options) {
        return page(read("ZSCAN").key(key), cursor, untyped(options), pairs(value(), DOUBLE, ScoredValue::new));
    }

    /** Returns one page of a sorted set's members, without their scores. Needs Valkey 8. */
    public Command<ScanPage<V>> zscanNoscores(K key, String cursor, ScanOptions options) {
        return page(read("ZSCAN").key(key), cursor, untyped(options), list(value()), "NOSCORES");
    }

    private static ScanOptions untyped(ScanOptions options) {
        if (options.type() != null) {
            throw new IllegalArgumentException("Only a scan of keys can filter by type");
        }
        return options;
    }

    private <T> Command<ScanPage<T>> page(
            Arguments<K, V> command, String cursor, ScanOptions options, Decoder<List<T>> items, String... flags) {
        return command.arg(cursor)
                .option("MATCH", options.pattern())
                .option("COUNT", options.count())
                .option("TYPE", options.type())
                .args(flags)
                .returns(pair(TEXT, items, ScanPage::new));
    }
}
