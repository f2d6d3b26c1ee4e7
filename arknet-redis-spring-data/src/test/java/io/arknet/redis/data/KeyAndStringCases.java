package io.arknet.redis.data;

import static io.arknet.redis.data.Dataset.EXPIRING;
import static io.arknet.redis.data.Dataset.HASH;
import static io.arknet.redis.data.Dataset.LIST;
import static io.arknet.redis.data.Dataset.MISSING;
import static io.arknet.redis.data.Dataset.NEW;
import static io.arknet.redis.data.Dataset.NUMBER;
import static io.arknet.redis.data.Dataset.SCORES;
import static io.arknet.redis.data.Dataset.SET;
import static io.arknet.redis.data.Dataset.STREAM;
import static io.arknet.redis.data.Dataset.TEXT;
import static io.arknet.redis.data.Dataset.YEAR_2100;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.BitFieldSubCommands;
import org.springframework.data.redis.connection.BitFieldSubCommands.BitFieldIncrBy.Overflow;
import org.springframework.data.redis.connection.BitFieldSubCommands.BitFieldType;
import org.springframework.data.redis.connection.BitFieldSubCommands.Offset;
import org.springframework.data.redis.connection.DataType;
import org.springframework.data.redis.connection.DefaultSortParameters;
import org.springframework.data.redis.connection.ExpirationOptions;
import org.springframework.data.redis.connection.ExpirationOptions.Condition;
import org.springframework.data.redis.connection.RedisStringCommands;
import org.springframework.data.redis.connection.RedisStringCommands.BitOperation;
import org.springframework.data.redis.connection.SetCondition;
import org.springframework.data.redis.core.KeyScanOptions;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.types.Expiration;

@SuppressWarnings({"deprecation", "removal"}) // Deprecated methods must work too.
final class KeyAndStringCases extends Cases {
    KeyAndStringCases(byte[] dump) {
        keys(dump);
        expiries();
        strings();
        bits();
    }

    private void keys(byte[] dump) {
        call().copy(TEXT, NEW, false);
        call().copy(TEXT, NUMBER, false);
        call().copy(TEXT, NUMBER, true);
        call().exists(TEXT);
        call().exists(TEXT, MISSING, HASH);
        call().del(TEXT, MISSING);
        call().unlink(TEXT, HASH);
        call().touch(TEXT, MISSING);
        Stream.of(TEXT, HASH, SET, SCORES, STREAM).forEach(key -> call().type(key));
        viewing(keys -> ((Set<?>) keys).stream().map(Shown::of).sorted().toList())
                .keys(b("o*"));
        differs("Lettuce's driver mangles a pattern that is not UTF-8", "set['weightÿ:1']")
                .keys(b("weightÿ:1"));
        call().scan(ScanOptions.NONE);
        call().scan(ScanOptions.scanOptions().match(b("weightÿ*")).count(2).build());
        call().scan((KeyScanOptions)
                KeyScanOptions.scanOptions(DataType.ZSET).count(3).build());
        viewing(Object::getClass).randomKey();
        call().rename(TEXT, NEW);
        call().renameNX(TEXT, NEW);
        call().renameNX(TEXT, NUMBER);
        call().move(TEXT, 1);
        call().sort(LIST, null);
        call().sort(LIST, new DefaultSortParameters().desc().alpha().limit(1, 2));
        call().sort(
                        LIST,
                        new DefaultSortParameters()
                                .asc()
                                .by(b("name:*"))
                                .alpha()
                                .get(b("#"))
                                .get(b("name:*")));
        call().sort(LIST, new DefaultSortParameters().desc(), NEW);
        differs("Lettuce's driver mangles a pattern that is not ASCII", "['3', '2', '1']")
                .sort(SET, new DefaultSortParameters().by(b("weightÿ:*")));
        call().dump(TEXT);
        call().restore(NEW, 0, dump);
        call().restore(TEXT, 500_000, dump, true);
        call().restore(NEW, 0, b("corrupt"), false);
        call().encodingOf(NUMBER);
        viewing(idle -> ((Duration) idle).toMinutes()).idletime(TEXT);
        call().refcount(TEXT);
    }

    private void expiries() {
        call().expire(TEXT, 500);
        call().expire(TEXT, -1);
        call().expire(TEXT, Duration.ofSeconds(500));
        call().pExpire(TEXT, 500_000);
        once().pExpire(TEXT, -1);
        once().pExpireAt(TEXT, -1);
        once().getEx(TEXT, Expiration.seconds(0));
        call().pExpire(TEXT, Duration.ofSeconds(500));
        call().expireAt(TEXT, YEAR_2100);
        call().expireAt(TEXT, Instant.ofEpochSecond(YEAR_2100));
        call().pExpireAt(TEXT, YEAR_2100 * 1000 + 7);
        call().pExpireAt(TEXT, Instant.ofEpochMilli(YEAR_2100 * 1000 + 7));
        for (Condition condition : Condition.values()) {
            once().expire(EXPIRING, 500, condition);
            once().pExpire(TEXT, 500_000, condition);
        }
        call().expireAt(EXPIRING, YEAR_2100, Condition.GT);
        call().pExpireAt(EXPIRING, YEAR_2100 * 1000, Condition.LT);
        call().applyExpiration(
                        TEXT,
                        Expiration.seconds(500),
                        ExpirationOptions.builder().nx().build());
        call().persist(EXPIRING);
        roughly().ttl(EXPIRING);
        roughly().ttl(EXPIRING, TimeUnit.HOURS);
        roughly().pTtl(EXPIRING);
        roughly().pTtl(EXPIRING, TimeUnit.MINUTES);
    }

    private void strings() {
        call().get(TEXT);
        call().getDel(TEXT);
        call().getSet(TEXT, b("ÿ"));
        call().mGet(TEXT, MISSING, LIST);
        call().set(TEXT, b(""));
        for (Expiration expiration : List.of(
                Expiration.seconds(500),
                Expiration.milliseconds(500_001),
                Expiration.unixTimestamp(YEAR_2100, TimeUnit.SECONDS),
                Expiration.unixTimestamp(YEAR_2100 * 1000 + 7, TimeUnit.MILLISECONDS),
                Expiration.persistent())) {
            once().getEx(EXPIRING, expiration);
            once().set(EXPIRING, b("v"), SetCondition.upsert(), expiration);
        }
        differs("Lettuce's driver sends keepTtl() as an expiry of -2 seconds", "'soon'")
                .getEx(EXPIRING, Expiration.keepTtl());
        call().set(EXPIRING, b("v"), SetCondition.ifPresent(), Expiration.keepTtl());
        call().set(TEXT, b("v"), SetCondition.ifAbsent(), Expiration.seconds(500));
        call().set(TEXT, b("v"), SetCondition.upsert(), Expiration.seconds(0));
        call().set(TEXT, b("v"), Expiration.seconds(500), RedisStringCommands.SetOption.ifAbsent());
        call().setGet(TEXT, b("v"), SetCondition.ifPresent(), Expiration.seconds(500));
        call().setGet(TEXT, b("v"), Expiration.persistent(), RedisStringCommands.SetOption.upsert());
        call().setNX(TEXT, b("v"));
        call().setEx(TEXT, 500, b("v"));
        call().setEx(TEXT, 0, b("v"));
        call().pSetEx(TEXT, 500_000, b("v"));
        call().mSet(map("text", "1", "new", "2"));
        call().mSetNX(map("text", "1", "new", "2"));
        call().mSetNX(map("new", "2"));
        call().incr(NUMBER);
        call().incr(TEXT);
        call().incrBy(NUMBER, 5);
        call().incrBy(NUMBER, 0.25);
        call().decr(NUMBER);
        call().decrBy(NUMBER, 15);
        call().append(TEXT, b("!"));
        call().getRange(TEXT, 1, -2);
        call().setRange(TEXT, b("xy"), 2);
        call().strLen(TEXT);
    }

    private void bits() {
        call().getBit(TEXT, 1);
        call().setBit(TEXT, 1, false);
        call().bitCount(TEXT);
        call().bitCount(TEXT, 1, 2);
        call().bitField(
                        TEXT,
                        BitFieldSubCommands.create()
                                .get(BitFieldType.INT_8)
                                .valueAt(8)
                                .set(BitFieldType.UINT_8)
                                .valueAt(Offset.offset(2).multipliedByTypeLength())
                                .to(65)
                                .incr(BitFieldType.UINT_8)
                                .valueAt(0)
                                .overflow(Overflow.FAIL)
                                .by(300)
                                .incr(BitFieldType.UINT_8)
                                .valueAt(0)
                                .overflow(Overflow.SAT)
                                .by(300));
        for (BitOperation operation : List.of(BitOperation.AND, BitOperation.OR, BitOperation.XOR, BitOperation.NOT)) {
            call().bitOp(operation, NEW, TEXT, NUMBER);
        }
        call().bitOp(BitOperation.NOT, NEW, TEXT);
        call().bitPos(TEXT, true);
        call().bitPos(TEXT, false, Range.rightUnbounded(Range.Bound.inclusive(1L)));
        call().bitPos(TEXT, true, Range.closed(5L, 5L));
        differs("Lettuce's driver ignores a range that has only an end", "-1")
                .bitPos(b("lateBit"), true, Range.leftUnbounded(Range.Bound.inclusive(0L)));
    }
}
