package io.arknet.redis.data;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.springframework.data.redis.connection.CompareCondition;
import org.springframework.data.redis.connection.ExpirationOptions;
import org.springframework.data.redis.connection.ExpirationOptions.Condition;
import org.springframework.data.redis.connection.RedisCommands;
import org.springframework.data.redis.connection.RedisHashCommands.HashFieldSetOption;
import org.springframework.data.redis.connection.RedisStreamCommands.StreamDeletionPolicy;
import org.springframework.data.redis.connection.RedisStreamCommands.TrimOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XAddOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XDelOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XTrimOptions;
import org.springframework.data.redis.connection.RedisStringCommands.BitOperation;
import org.springframework.data.redis.connection.SetCondition;
import org.springframework.data.redis.connection.json.JsonPath;
import org.springframework.data.redis.connection.json.JsonSetCondition;
import org.springframework.data.redis.connection.json.JsonValue;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamRecords;
import org.springframework.data.redis.core.types.Expiration;

/** What Redis 7.0 and Valkey 8.0 lack, with what we must send and the RESP that a newer server answers, "|" for CRLF. */
@SuppressWarnings({"deprecation", "removal"}) // Deprecated methods must work too.
final class NewerCases extends Cases {
    private static final byte[] K = b("k");
    private static final String CODES = "*2|:1|:-2|";
    private static final String VALUES = "*2|$1|v|_|";
    private static final String MATCHES = "*2|:3|_|";

    NewerCases() {
        strings();
        fieldExpiries();
        streams();
        json();
    }

    /** The call on a key of the dataset that suits it, for a real server that may have its command. */
    static Case onDataset(Case call) {
        byte[] key = switch (call.options.wire.charAt(0)) {
            case 'H' -> Dataset.HASH;
            case 'X' -> Dataset.STREAM;
            default -> Dataset.TEXT;
        };
        int position = Arrays.asList(call.arguments).indexOf(K);
        return position < 0 ? call : call.with(position, key);
    }

    private RedisCommands sends(String wire, String reply) {
        return sends(onThisKeyOnly(), wire, reply);
    }

    private RedisCommands sends(Case.Options options, String wire, String reply) {
        options.wire = wire;
        options.reply = reply.replace("|", "\r\n");
        return record(options);
    }

    private void strings() {
        sends("DIGEST k", "$4|abcd|").digest(K);
        sends("DIGEST k", "_|").digest(K);
        sends("DELEX k IFEQ v", ":1|").delex(K, CompareCondition.ifEquals(b("v")));
        sends("DELEX k IFDNE 0123456789abcdef", ":0|").delex(K, CompareCondition.ifDigestNotEquals("0123456789abcdef"));
        sends("SET k v PX 5000 IFNE w", "_|").set(K, b("v"), SetCondition.ifNotEquals(b("w")), Expiration.seconds(5));
        sends("SET k v IFDEQ 0123456789abcdef GET", "$1|w|")
                .setGet(K, b("v"), SetCondition.ifDigestEquals("0123456789abcdef"), Expiration.persistent());
        for (BitOperation operation :
                List.of(BitOperation.DIFF, BitOperation.DIFF1, BitOperation.ANDOR, BitOperation.ONE)) {
            sends("BITOP " + operation + " k a b", ":2|").bitOp(operation, K, b("a"), b("b"));
        }
    }

    private void fieldExpiries() {
        byte[][] fields = {b("a"), b("b")};
        String both = " FIELDS 2 a b";
        sends("HEXPIRE k 5" + both, CODES).hExpire(K, 5, fields);
        sends("HEXPIRE k 5" + both, CODES).hExpire(K, Duration.ofSeconds(5), fields);
        sends("HEXPIRE k 5 NX" + both, CODES).hExpire(K, 5, Condition.NX, fields);
        sends("HPEXPIRE k 90000" + both, CODES).hpExpire(K, 90_000, fields);
        sends("HPEXPIRE k 90000" + both, CODES).hpExpire(K, Duration.ofSeconds(90), fields);
        sends("HPEXPIRE k 90000 XX" + both, CODES).hpExpire(K, 90_000, Condition.XX, fields);
        sends("HEXPIREAT k 5" + both, CODES).hExpireAt(K, 5, fields);
        sends("HEXPIREAT k 5 GT" + both, CODES).hExpireAt(K, 5, Condition.GT, fields);
        sends("HPEXPIREAT k 5" + both, CODES).hpExpireAt(K, 5, fields);
        sends("HPEXPIREAT k 5 LT" + both, CODES).hpExpireAt(K, 5, Condition.LT, fields);
        sends("HEXPIRE k 5" + both, CODES).applyHashFieldExpiration(K, Expiration.seconds(5), fields);
        sends("HPEXPIRE k 90000 NX" + both, CODES)
                .applyHashFieldExpiration(
                        K,
                        Expiration.milliseconds(90_000),
                        ExpirationOptions.builder().nx().build(),
                        fields);
        sends("HPERSIST k" + both, "*2|:1|:-1|").hPersist(K, fields);
        sends("HTTL k" + both, CODES).hTtl(K, fields);
        sends("HTTL k" + both, CODES).hTtl(K, TimeUnit.MILLISECONDS, fields);
        sends("HPTTL k" + both, CODES).hpTtl(K, fields);
        sends("HGETDEL k" + both, VALUES).hGetDel(K, fields);
        sends("HGETEX k" + both, VALUES).hGetEx(K, null, fields);
        sends("HGETEX k PERSIST" + both, VALUES).hGetEx(K, Expiration.persistent(), fields);
        sends("HGETEX k PXAT 5" + both, VALUES).hGetEx(K, Expiration.unixTimestamp(5, TimeUnit.MILLISECONDS), fields);
        sends("HSETEX k FIELDS 1 a 1", ":1|").hSetEx(K, map("a", "1"), HashFieldSetOption.UPSERT, null);
        sends("HSETEX k FNX PX 5000 FIELDS 1 a 1", ":0|")
                .hSetEx(K, map("a", "1"), HashFieldSetOption.IF_NONE_EXIST, Expiration.seconds(5));
        sends("HSETEX k FXX KEEPTTL FIELDS 1 a 1", ":1|")
                .hSetEx(K, map("a", "1"), HashFieldSetOption.IF_ALL_EXIST, Expiration.keepTtl());
        sends("HSETEX k FIELDS 1 a 1", ":1|").execute("HSETEX", K, b("FIELDS"), b("1"), b("a"), b("1"));
    }

    private void streams() {
        XDelOptions acknowledged = XDelOptions.deletionPolicy(StreamDeletionPolicy.ACKNOWLEDGED);
        TrimOptions trim = TrimOptions.maxLen(5).deletionPolicy(StreamDeletionPolicy.DELETE_REFERENCES);
        sends("XDELEX k KEEPREF IDS 2 1-1 2-1", "*2|:1|:-1|").xDelEx(K, XDelOptions.defaults(), "1-1", "2-1");
        sends("XDELEX k ACKED IDS 1 1-1", "*1|:2|").xDelEx(K, acknowledged, RecordId.of(1, 1));
        sends("XACKDEL k group KEEPREF IDS 1 1-1", "*1|:1|").xAckDel(K, "group", XDelOptions.defaults(), "1-1");
        sends("XACKDEL k group ACKED IDS 1 1-1", "*1|:2|").xAckDel(K, "group", acknowledged, RecordId.of(1, 1));
        sends("XTRIM k MAXLEN 5 DELREF", ":2|").xTrim(K, XTrimOptions.of(trim));
        sends("XADD k MAXLEN 5 DELREF 9-1 f v", "$3|9-1|")
                .xAdd(StreamRecords.newRecord().in(K).withId("9-1").ofMap(map("f", "v")), XAddOptions.trim(trim));
    }

    private void json() {
        JsonPath path = JsonPath.raw("$..a");
        JsonValue one = JsonValue.of(1);
        sends("JSON.ARRAPPEND k $..a 1 \"x\"", MATCHES).jsonArrAppend(K, path, one, JsonValue.of("x"));
        sends("JSON.ARRINDEX k $..a 1", MATCHES).jsonArrIndex(K, path, one);
        sends("JSON.ARRINSERT k $..a 2 1", MATCHES).jsonArrInsert(K, path, 2, one);
        sends("JSON.ARRLEN k $..a", MATCHES).jsonArrLen(K, path);
        sends("JSON.ARRLEN k", ":3|").jsonArrLen(K, JsonPath.root());
        sends("JSON.ARRLEN k", "_|").jsonArrLen(K, JsonPath.root());
        sends("JSON.ARRTRIM k $..a 1 2", MATCHES).jsonArrTrim(K, path, 1, 2);
        sends(
                        difference("Lettuce leaves out an index of 0, which the server needs", "[3, null]"),
                        "JSON.ARRTRIM k $..a 0 0",
                        MATCHES)
                .jsonArrTrim(K, path, 0, 0);
        sends("JSON.CLEAR k", ":1|").jsonClear(K);
        sends("JSON.CLEAR k $..a", ":2|").jsonClear(K, path);
        sends("JSON.DEL k", ":1|").jsonDel(K);
        sends("JSON.DEL k $..a", ":2|").jsonDel(K, path);
        sends("JSON.GET k $", "$3|[1]|").jsonGet(K);
        sends("JSON.GET k $..a $", "_|").jsonGet(K, path, JsonPath.root());
        sends("JSON.MERGE k $ 1", "+OK|").jsonMerge(K, one);
        sends("JSON.MERGE k $..a 1", "_|").jsonMerge(K, path, one);
        sends("JSON.MGET k l $", "*2|$3|[1]|_|").jsonMGet(K, b("l"));
        sends("JSON.MGET k $..a", "*1|$2|[]|").jsonMGet(path, K);
        sends("JSON.SET k $ 1", "+OK|").jsonSet(K, one);
        sends("JSON.SET k $..a 1 NX", "_|").jsonSet(K, path, one, JsonSetCondition.ifPathNotExists());
        sends("JSON.SET k $..a 1 XX", "+OK|").jsonSet(K, path, one, JsonSetCondition.ifPathExists());
        sends("JSON.STRAPPEND k $..a \"\\\"\"", MATCHES).jsonStrAppend(K, path, "\"");
        sends("JSON.STRAPPEND k \"x\"", ":3|").jsonStrAppend(K, JsonPath.root(), "x");
        sends("JSON.STRLEN k $..a", MATCHES).jsonStrLen(K, path);
        sends("JSON.STRLEN k", ":3|").jsonStrLen(K, JsonPath.root());
        sends("JSON.TOGGLE k $..a", "*3|:1|:0|_|").jsonToggle(K, path);
        sends("JSON.TYPE k", "*1|+object|").jsonType(K);
        sends("JSON.TYPE k $..a", "*1|*6|+string|+integer|+number|+boolean|+array|+null|")
                .jsonType(K, path);
    }
}
