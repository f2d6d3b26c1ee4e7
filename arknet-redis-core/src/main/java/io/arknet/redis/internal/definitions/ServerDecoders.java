package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.pair;

import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.internal.command.Decoders;
import io.arknet.redis.internal.command.NamedValues;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.result.InfoReport;
import io.arknet.redis.result.Role;
import io.arknet.redis.result.SlowlogEntry;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The server's reports on itself. What a newer server adds to them is stepped over. */
final class ServerDecoders {
    static final Decoder<Instant> TIME =
            pair(LONG, LONG, (seconds, micros) -> Instant.ofEpochSecond(seconds).plus(micros, ChronoUnit.MICROS));

    private ServerDecoders() {}

    static InfoReport info(ReplyReader in) {
        Map<String, Map<String, String>> sections = new LinkedHashMap<>();
        String section = "";
        for (String line : in.text().lines().toList()) {
            int colon = line.indexOf(':');
            if (line.startsWith("#")) {
                section = line.substring(1).strip().toLowerCase(Locale.ROOT);
                sections.putIfAbsent(section, new LinkedHashMap<>());
            } else if (colon > 0) {
                sections.computeIfAbsent(section, name -> new LinkedHashMap<>())
                        .merge(line.substring(0, colon), line.substring(colon + 1), (old, added) -> old + "\n" + added);
            }
        }
        return new InfoReport(sections);
    }

    /** One line of {@code CLIENT LIST}. */
    static Map<String, String> client(String line) {
        return NamedValues.parse(line.strip(), " ");
    }

    static SlowlogEntry slowlogEntry(ReplyReader in) {
        int count = in.count();
        SlowlogEntry entry = new SlowlogEntry(
                in.integer(),
                Instant.ofEpochSecond(in.integer()),
                Duration.of(in.integer(), ChronoUnit.MICROS),
                Decoders.next(list(TEXT), in),
                in.text(),
                in.text());
        skipRest(count, 6, in);
        return entry;
    }

    static Role role(ReplyReader in) {
        int count = in.count();
        String name = in.text();
        switch (name) {
            case "master" -> {
                Role primary = new Role.Primary(in.integer(), Decoders.next(list(ServerDecoders::follower), in));
                skipRest(count, 3, in);
                return primary;
            }
            case "slave" -> {
                Role replica = new Role.Replica(in.text(), port(in), in.text(), knownOffset(in));
                skipRest(count, 5, in);
                return replica;
            }
            case "sentinel" -> {
                Role sentinel = new Role.Sentinel(Decoders.next(list(TEXT), in));
                skipRest(count, 2, in);
                return sentinel;
            }
            default -> throw new IllegalStateException("expected a role but found " + name);
        }
    }

    private static Role.Follower follower(ReplyReader in) {
        int count = in.count();
        Role.Follower follower = new Role.Follower(in.text(), port(in), in.integer());
        skipRest(count, 3, in);
        return follower;
    }

    private static int port(ReplyReader in) {
        return Math.toIntExact(in.integer());
    }

    private static @Nullable Long knownOffset(ReplyReader in) {
        long offset = in.integer();
        return offset < 0 ? null : offset;
    }

    private static void skipRest(int count, int read, ReplyReader in) {
        if (count < read) {
            throw new IllegalStateException("expected " + read + " values but found " + count);
        }
        for (int i = read; i < count; i++) {
            in.skip();
        }
    }
}
