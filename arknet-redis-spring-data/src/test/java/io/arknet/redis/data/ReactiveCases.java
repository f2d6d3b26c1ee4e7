package io.arknet.redis.data;

import io.arknet.redis.testkit.RedisCluster;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.data.domain.Range;
import org.springframework.data.geo.Circle;
import org.springframework.data.geo.Distance;
import org.springframework.data.geo.Metrics;
import org.springframework.data.geo.Point;
import org.springframework.data.redis.connection.BitFieldSubCommands;
import org.springframework.data.redis.connection.CompareCondition;
import org.springframework.data.redis.connection.DataType;
import org.springframework.data.redis.connection.ExpirationOptions;
import org.springframework.data.redis.connection.Limit;
import org.springframework.data.redis.connection.ReactiveClusterCommands;
import org.springframework.data.redis.connection.ReactiveKeyCommands.CopyCommand;
import org.springframework.data.redis.connection.ReactiveKeyCommands.ExpireAtCommand;
import org.springframework.data.redis.connection.ReactiveKeyCommands.ExpireCommand;
import org.springframework.data.redis.connection.ReactiveListCommands;
import org.springframework.data.redis.connection.ReactiveListCommands.LPosCommand;
import org.springframework.data.redis.connection.ReactiveListCommands.PushCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveSetCommands.SPopCommand;
import org.springframework.data.redis.connection.ReactiveStreamCommands.GroupCommand;
import org.springframework.data.redis.connection.ReactiveStringCommands.SetCommand;
import org.springframework.data.redis.connection.ReactiveZSetCommands.ZAddCommand;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisClusterNode.SlotRange;
import org.springframework.data.redis.connection.RedisGeoCommands.DistanceUnit;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoLocation;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoRadiusCommandArgs;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoSearchCommandArgs;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoSearchStoreCommandArgs;
import org.springframework.data.redis.connection.RedisHashCommands.HashFieldSetOption;
import org.springframework.data.redis.connection.RedisListCommands;
import org.springframework.data.redis.connection.RedisServerCommands.FlushOption;
import org.springframework.data.redis.connection.RedisStreamCommands.TrimOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XAddOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XClaimOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XDelOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XTrimOptions;
import org.springframework.data.redis.connection.RedisStringCommands.BitOperation;
import org.springframework.data.redis.connection.RedisStringCommands.SetOption;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.connection.SetCondition;
import org.springframework.data.redis.connection.SubscriptionListener;
import org.springframework.data.redis.connection.stream.ByteBufferRecord;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.connection.stream.StreamRecords;
import org.springframework.data.redis.connection.zset.Aggregate;
import org.springframework.data.redis.connection.zset.DefaultTuple;
import org.springframework.data.redis.connection.zset.Tuple;
import org.springframework.data.redis.connection.zset.Weights;
import org.springframework.data.redis.core.KeyScanOptions;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.script.DefaultRedisScript;
import org.springframework.data.redis.core.types.Expiration;
import org.springframework.data.redis.domain.geo.GeoReference;
import org.springframework.data.redis.domain.geo.GeoShape;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Calls of every reactive method, made from sample arguments. Each method is called with the first sample of each
 * parameter, and again with each other sample of one parameter. A method whose commands come in a publisher is reached
 * through Spring's default methods, and called directly only for options that those lack.
 */
@SuppressWarnings({"deprecation", "removal"}) // Deprecated methods must work too.
final class ReactiveCases {
    private static final Limit PAGE = Limit.limit().offset(1).count(2);
    private static final Instant LATER = Instant.ofEpochSecond(Dataset.YEAR_2100);

    /** By "method parameter", "Group parameter" or "parameter", where a parameter is its name or its type. */
    private final Map<String, List<Object>> samples = new LinkedHashMap<>();

    /** @param node one of a cluster that does not serve slot 16383, or null for one server */
    ReactiveCases(RedisClusterNode node) {
        common();
        keys();
        strings();
        collections();
        sortedSets();
        places();
        streams();
        scripts();
        administration(node);
    }

    static List<Method> methods(Class<?> connection) {
        Stream<Class<?>> groups = Stream.of(connection.getMethods())
                .filter(method -> method.getName().endsWith("Commands"))
                .map(Method::getReturnType);
        return Stream.concat(Stream.of(connection), groups)
                .flatMap(type -> Stream.of(type.getMethods()))
                .filter(method -> !Modifier.isStatic(method.getModifiers())
                        && !method.getName().matches(".*Commands|close.*"))
                .distinct()
                .sorted(Comparator.comparing(Method::toString))
                .toList();
    }

    List<ReactiveCase> of(Class<?> connection) {
        List<ReactiveCase> cases = new ArrayList<>();
        for (Method method : methods(connection)) {
            List<List<Object>> choices = Stream.of(method.getParameters())
                    .map(parameter -> choices(method, parameter))
                    .toList();
            if (choices.stream().anyMatch(List::isEmpty)) {
                continue;
            }
            Object[] usual = choices.stream().map(choice -> choice.get(0)).toArray();
            cases.add(new ReactiveCase(method, usual));
            for (int i = 0; i < usual.length; i++) {
                for (Object other : choices.get(i).subList(1, choices.get(i).size())) {
                    Object[] arguments = usual.clone();
                    arguments[i] = other;
                    cases.add(new ReactiveCase(method, arguments));
                }
            }
        }
        return cases;
    }

    private List<Object> choices(Method method, Parameter parameter) {
        String group = method.getDeclaringClass().getSimpleName().replaceAll("Reactive|Commands", "");
        String type = parameter.getParameterizedType().getTypeName().replaceAll("\\w+[.$]|\\? extends | ", "");
        // A name stands for a key or a value, whose type does not tell which.
        boolean byName = type.matches("ByteBuffer|(List|Collection)<ByteBuffer>|String|long|int");
        for (String scope : List.of(method.getName() + " ", group + " ", "")) {
            List<Object> found = byName ? samples.get(scope + parameter.getName()) : null;
            found = found == null ? samples.get(scope + type) : found;
            if (found != null) {
                return found;
            }
        }
        return List.of();
    }

    private void give(String parameters, Object... values) {
        Stream.of(parameters.split(", ", -1)).forEach(parameter -> samples.put(parameter, List.of(values)));
    }

    /** The key, one that is missing, and one of the wrong type. */
    private void giveKey(String parameters, String key) {
        give(parameters, b(key), b("missing"), b(key.equals("list") ? "hash" : "list"));
    }

    /** Each command alone, then all in one publisher. */
    private void giveCommands(String method, String type, Object... commands) {
        give(
                method + " Publisher<" + type + ">",
                Stream.concat(Stream.of(commands).map(Mono::just), Stream.of(Flux.just(commands)))
                        .toArray());
    }

    private void common() {
        give("boolean", true, false);
        give("long, Long", 2L, 1L, 0L, -1L);
        give("start", 0L, 1L, -2L);
        give("end", -1L, 1L);
        give("destination, destinationKey, destKey, targetKey, newKey", b("newÿ"));
        give("Duration", Duration.ofHours(250), Duration.ofMillis(900_000_500));
        give("Instant", LATER, LATER.plusMillis(7));
        give(
                "Expiration",
                Expiration.seconds(900_000),
                Expiration.milliseconds(900_000_001),
                Expiration.unixTimestamp(Dataset.YEAR_2100, TimeUnit.SECONDS));
        give(
                "ScanOptions",
                ScanOptions.NONE,
                ScanOptions.scanOptions().match("*[a1]*").count(1).build());
        give("Limit", PAGE, Limit.unlimited());
        give("Range<Long>", Range.closed(1L, 2L), Range.unbounded(), Range.rightUnbounded(Range.Bound.inclusive(1L)));
        give("Map<ByteBuffer,ByteBuffer>", map("a", "9", "newÿ", "ÿ"), map("fresh", "1"));
    }

    private void keys() {
        give("Key ByteBuffer", b("text"), b("missing"), b("expiring"), b("list"));
        give("Key targetKey, Key newKey", b("newÿ"), b("hash"));
        give("Key keys", all("text", "missing", "list"), all("missing"));
        give("pattern", b("o*"), b("none*"));
        give("database", 1, 0);
        give("KeyScanOptions", KeyScanOptions.scanOptions(DataType.SET).count(2).build());
        give("CompareCondition", CompareCondition.ifEquals(Cases.b("v")));
        giveCommands(
                "copy", "CopyCommand", CopyCommand.key(b("text")).to(b("text")).database(1));
        ExpireCommand expire = ExpireCommand.expire(b("expiring"), Expiration.seconds(900_000));
        giveCommands(
                "applyExpiration",
                "ExpireCommand",
                expire.withOptions(ExpirationOptions.builder().gt().build()),
                expire.withOptions(ExpirationOptions.builder().lt().build()),
                ExpireCommand.expire(b("expiring"), Expiration.persistent()),
                ExpireCommand.expire(b("text"), Expiration.unixTimestamp(Dataset.YEAR_2100, TimeUnit.SECONDS)));
        giveCommands(
                "expireAt",
                "ExpireAtCommand",
                ExpireAtCommand.key(b("expiring"))
                        .timeout(LATER)
                        .withOptions(ExpirationOptions.builder().nx().build()));
        giveCommands("pExpire", "ExpireCommand", expire);
        giveCommands("expire", "ExpireCommand", expire);
    }

    private void strings() {
        giveKey("String key", "text");
        give(
                "String value",
                b("vÿ"),
                b(""),
                ByteBuffer.wrap(Cases.b("[part]"), 1, 4),
                ByteBuffer.allocateDirect(3).asReadOnlyBuffer());
        give("String keys", all("text", "missing", "number"));
        give("bitOp keys", all("text", "number"), all("text"));
        give("offset", 1L, 99L);
        give("SetOption", (Object[]) SetOption.values());
        give("SetCondition", SetCondition.upsert(), SetCondition.ifAbsent(), SetCondition.ifPresent());
        give("BitOperation", BitOperation.AND, BitOperation.XOR, BitOperation.NOT);
        give(
                "BitFieldSubCommands",
                BitFieldSubCommands.create()
                        .get(BitFieldSubCommands.BitFieldType.UINT_8)
                        .valueAt(0)
                        .incr(BitFieldSubCommands.BitFieldType.UINT_8)
                        .valueAt(0)
                        .overflow(BitFieldSubCommands.BitFieldIncrBy.Overflow.FAIL)
                        .by(250));
        give("setEX Expiration, pSetEX Expiration", Expiration.seconds(900_000));
        giveCommands(
                "get",
                "KeyCommand",
                new KeyCommand(b("text")),
                new KeyCommand(b("missing")),
                new KeyCommand(b("number")));
        giveCommands(
                "set",
                "SetCommand",
                SetCommand.set(b("expiring")).value(b("1")).expiring(Expiration.keepTtl()),
                SetCommand.set(b("text")).value(b("2")).withSetOption(SetOption.SET_IF_ABSENT));
        giveCommands("setGet", "SetCommand", SetCommand.set(b("missing")).value(b("1")));
        giveCommands(
                "getSet",
                "SetCommand",
                SetCommand.set(b("missing")).value(b("1")),
                SetCommand.set(b("text")).value(b("1")).expiring(Expiration.seconds(5)));
        giveKey("Number key", "number");
        giveKey("hIncrBy key", "hash");
        give("T", 2L, 2, 1.5, 1.5f);
    }

    private void collections() {
        giveKey("Hash key", "hash");
        giveKey("hRandField key, hRandFieldWithValues key", "oneField");
        give("field", b("a"), b("none"));
        give("Hash value", b("vÿ"));
        give("fields", all("a"));
        give("hMGet fields, hDel fields", all("a", "none"), all("b"), all("none"));
        give("HashFieldSetOption", (Object[]) HashFieldSetOption.values());
        giveKey("List key, List sourceKey, List source", "list");
        // On a missing key these would only wait.
        give("bLMove sourceKey, bRPopLPush source", b("list"), b("hash"));
        give("List keys", all("list"), all("missing", "list"));
        give("List Duration, ZSet Duration", Duration.ofSeconds(1));
        give("List value, element, pivot, Set value, HyperLogLog value", b("1"), b("9"));
        give("values", all("1", "9"));
        give("Position", (Object[]) RedisListCommands.Position.values());
        give("Direction", (Object[]) ReactiveListCommands.Direction.values());
        give(
                "LPosCommand",
                LPosCommand.lPosOf(b("1")).from(b("list")).count(0),
                LPosCommand.lPosOf(b("1")).from(b("list")).rank(2));
        giveCommands(
                "push",
                "PushCommand",
                PushCommand.left().value(b("1")).to(b("missing")).ifExists(),
                PushCommand.left().values(all("1", "2")).to(b("list")).ifExists());
        giveKey("Set key, Set sourceKey", "set");
        giveKey("sPop key, sRandMember key", "oneMember");
        give("Set destinationKey", b("newÿ"), b("otherSet"));
        give("Set keys", all("set", "otherSet"), all("set", "missing"), all("set"));
        give("SPopCommand", SPopCommand.members(2).from(b("oneMember")));
        giveKey("HyperLogLog key", "visitors");
        give("HyperLogLog keys, sourceKeys", all("visitors", "missing"));
    }

    private void sortedSets() {
        giveKey("ZSet key, srcKey", "scores");
        giveKey("zRandMember key, zRandMemberWithScore key", "oneScore");
        giveKey(
                "zRangeByLex key, zRevRangeByLex key, zLexCount key, zRemRangeByLex key, zRangeStoreByLex srcKey, zRangeStoreRevByLex srcKey",
                "words");
        give("bZPopMin key, bZPopMax key", b("scores"), b("list"));
        give("zPopMin long, zPopMax long", 2L, 1L);
        give("ZSet value", b("a"), b("none"));
        give("ZSet values", all("a", "none"));
        give("Double, Number", 1.5);
        List<Tuple> tuples = List.of(new DefaultTuple(Cases.b("a"), 0.5), new DefaultTuple(Cases.b("z"), 9.0));
        give("Collection<Tuple>", tuples);
        give("Range<Double>", Range.closed(1.0, 3.0), Range.open(1.0, 4.0), Range.unbounded());
        give("Range<String>", Range.closed("a", "c"), Range.open("a", "c"), Range.unbounded(), Range.closed("-", "+"));
        give("sets", all("scores", "otherScores"), all("scores", "list"));
        give("List<Double>", List.of(2.0, 3.0), List.of());
        give("Weights", Weights.of(2, 3));
        give("Aggregate", Aggregate.MAX, Aggregate.MIN, Aggregate.SUM);
        ZAddCommand add = ZAddCommand.tuples(tuples).to(b("scores"));
        giveCommands(
                "zAdd",
                "ZAddCommand",
                add.nx(),
                add.xx().ch(),
                add.gt().ch(),
                add.lt().ch(),
                ZAddCommand.tuple(tuples.get(0)).to(b("scores")).incr(),
                add.incr());
    }

    private void places() {
        Point sicily = new Point(15, 37);
        Distance far = new Distance(200, Metrics.KILOMETERS);
        giveKey("Geo key", "places");
        give("member, from", b("Palermo"), b("none"));
        give("to", b("Catania"));
        give("members", all("Palermo", "none"));
        give("Point", sicily);
        give("GeoLocation<ByteBuffer>", new GeoLocation<>(b("Sea"), sicily));
        give("Collection<GeoLocation<ByteBuffer>>", List.of(new GeoLocation<>(b("Sea"), sicily)));
        give("Metric", Metrics.KILOMETERS, DistanceUnit.FEET);
        give("Circle", new Circle(sicily, far));
        give("Distance", far);
        give("GeoReference<ByteBuffer>", GeoReference.fromMember(b("Palermo")), GeoReference.fromCoordinate(sicily));
        give("GeoShape", GeoShape.byRadius(far), GeoShape.byBox(400, 400, DistanceUnit.KILOMETERS));
        give(
                "GeoRadiusCommandArgs",
                GeoRadiusCommandArgs.newGeoRadiusArgs()
                        .includeDistance()
                        .includeCoordinates()
                        .sortDescending()
                        .limit(2));
        give(
                "GeoSearchCommandArgs",
                GeoSearchCommandArgs.newGeoSearchArgs().includeDistance().sortAscending());
        give(
                "GeoSearchStoreCommandArgs",
                GeoSearchStoreCommandArgs.newGeoSearchStoreArgs()
                        .storeDistance()
                        .limit(1));
    }

    private void streams() {
        giveKey("Stream key", "stream");
        // A generated ID follows the last, when that lies in the future.
        give("xAdd key", b("lateStream"), b("list"));
        give("group, groupName", "group", "none");
        give("xGroupCreate groupName", "fresh", "group");
        give("newOwner, consumerName", "ann");
        give("String[]", (Object) new String[] {"1-1", "9-9"});
        give("RecordId[]", (Object) new RecordId[] {RecordId.of("1-1"), RecordId.of("9-9")});
        ByteBufferRecord record =
                StreamRecords.newRecord().in(b("stream")).withId("9-1").ofBuffer(map("f", "ÿ"));
        give("ByteBufferRecord", record, record.withStreamKey(b("missing")));
        give(
                "XAddOptions",
                XAddOptions.makeNoStream(),
                XAddOptions.maxlen(2),
                XAddOptions.none().minId(RecordId.of("3-0")));
        give("XClaimOptions", XClaimOptions.minIdle(Duration.ofHours(1)).ids("1-1", "3-1"));
        give("Stream Duration", Duration.ofHours(1));
        give("XDelOptions", XDelOptions.defaults());
        give(
                "XTrimOptions",
                XTrimOptions.of(TrimOptions.maxLen(1)),
                XTrimOptions.of(TrimOptions.minId(RecordId.of("3-0"))));
        give("Consumer", Consumer.from("group", "ann"));
        give("Range<?>, Stream Range<String>", Range.unbounded(), Range.closed("1-1", "3-1"));
        give("Stream long, Stream Long", 2L);
        give("Stream Limit", Limit.limit().count(2), Limit.unlimited());
        give("xRead StreamOffset<ByteBuffer>[]", offsets(ReadOffset.from("2-1")), offsets(ReadOffset.latest()));
        give("StreamOffset<ByteBuffer>[]", offsets(ReadOffset.lastConsumed()), offsets(ReadOffset.from("0")));
        give(
                "StreamReadOptions",
                StreamReadOptions.empty().count(1),
                StreamReadOptions.empty().noack().block(Duration.ofMillis(5)));
        give("ReadOffset", ReadOffset.latest(), ReadOffset.from("2-1"));
        give("GroupCommand", GroupCommand.destroyGroup("idle").forStream(b("stream")));
    }

    private void scripts() {
        give(
                "script",
                b("return {KEYS[1], ARGV[1], 7, {'nested'}}"),
                b("return 1"),
                b("return {}"),
                b("return nil"),
                b("return redis.error_reply('ERR no')"));
        give("scriptSha", new DefaultRedisScript<>(ScriptAndRawCases.LOADED).getSha1(), "0".repeat(40));
        give("List<String>", List.of(new DefaultRedisScript<>(ScriptAndRawCases.LOADED).getSha1(), "0".repeat(40)));
        give("ReturnType", ReturnType.MULTI);
        give("numKeys", 1);
        give("ByteBuffer[]", (Object) new ByteBuffer[] {b("text"), b("ÿ")});
    }

    private void administration(RedisClusterNode node) {
        give("channel, message", b("ÿ"));
        give("SubscriptionListener", SubscriptionListener.NO_OP_SUBSCRIPTION_LISTENER);
        give("FlushOption", (Object[]) FlushOption.values());
        give("TimeUnit", TimeUnit.SECONDS);
        give("section", "server");
        give("getConfig pattern, param", "maxmemory-samples");
        give("setConfig value", "5", "many");
        give("host", "127.0.0.1");
        give("port", 1);
        give("name", "named");
        if (node != null) {
            give("RedisClusterNode", node);
            give("clusterForget RedisClusterNode", new RedisClusterNode("0".repeat(40)));
            give("Cluster key", b("set"));
            give("slot", RedisCluster.slot("set"));
            give("Cluster count", 9);
            give("int[]", (Object) new int[] {16383});
            give("SlotRange", new SlotRange(16383, 16383));
            give("clusterDeleteSlots int[]", (Object) new int[] {16384});
            give("clusterDeleteSlotsInRange SlotRange", new SlotRange(List.of()));
            give("AddSlots", ReactiveClusterCommands.AddSlots.STABLE);
        }
    }

    static ByteBuffer b(String text) {
        return ByteBuffer.wrap(Cases.b(text));
    }

    private static List<ByteBuffer> all(String... texts) {
        return Stream.of(texts).map(ReactiveCases::b).toList();
    }

    private static Map<ByteBuffer, ByteBuffer> map(String... namesAndValues) {
        Map<ByteBuffer, ByteBuffer> map = new LinkedHashMap<>();
        Cases.map(namesAndValues).forEach((name, value) -> map.put(ByteBuffer.wrap(name), ByteBuffer.wrap(value)));
        return map;
    }

    private static Object offsets(ReadOffset offset) {
        return new StreamOffset<?>[] {StreamOffset.create(b("stream"), offset)};
    }
}
