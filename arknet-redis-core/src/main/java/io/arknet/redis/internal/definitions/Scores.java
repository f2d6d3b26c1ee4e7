package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.DOUBLE;
import static io.arknet.redis.internal.command.Decoders.pairs;

import io.arknet.redis.args.ZAddOptions;
import io.arknet.redis.args.ZAddOptions.Update;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.result.ScoredValue;
import java.util.List;

/** What the commands on sorted sets, geo indexes included, have in common. */
final class Scores {
    private Scores() {}

    static <V> Decoder<List<ScoredValue<V>>> scored(Decoder<V> member) {
        return pairs(member, DOUBLE, ScoredValue::new);
    }

    static <K, V> Arguments<K, V> addOptions(Arguments<K, V> to, ZAddOptions options) {
        return to.flag("XX", !options.add())
                .flag("NX", options.update() == Update.NEVER)
                .flag("GT", options.update() == Update.IF_GREATER)
                .flag("LT", options.update() == Update.IF_LESS)
                .flag("CH", options.countUpdates());
    }
}
