package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.RedisClient;
import io.arknet.redis.Reply;
import io.arknet.redis.Script;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The data that every case starts from. Sets are small or numeric, so the server lists them in a fixed order. */
final class Dataset {
    static final byte[] MISSING = b("missing");
    static final byte[] NEW = b("newÿ");
    static final byte[] TEXT = b("text");
    static final byte[] NUMBER = b("number");
    static final byte[] EXPIRING = b("expiring");
    static final byte[] HASH = b("hash");
    static final byte[] LIST = b("list");
    static final byte[] SET = b("set");
    static final byte[] OTHER_SET = b("otherSet");
    static final byte[] SCORES = b("scores");
    static final byte[] OTHER_SCORES = b("otherScores");
    static final byte[] WORDS = b("words");
    static final byte[] PLACES = b("places");
    static final byte[] VISITORS = b("visitors");
    static final byte[] STREAM = b("stream");
    static final byte[] LATE_STREAM = b("lateStream");
    // With one element each, a random choice is a fixed one.
    static final byte[] ONE_FIELD = b("oneField");
    static final byte[] ONE_MEMBER = b("oneMember");
    static final byte[] ONE_SCORE = b("oneScore");

    static final long YEAR_2100 = 4_102_444_800L;

    private static final Script<Reply> LOAD = Script.of("""
            local r = redis.call
            r('FLUSHALL')
            r('MSET', 'text', 'h\\233llo\\0', 'weight\\255:1', 9, 'weight\\255:2', 8, 'name:2', 'two')
            r('INCRBY', 'number', 10)
            r('SET', 'expiring', 'soon', 'EX', 1550000)
            r('SETBIT', 'lateBit', 9, 1)
            r('HSET', 'hash', 'a', 1, 'b', '\\255', 'c', '')
            r('RPUSH', 'list', 3, 1, 2, 1)
            r('SADD', 'set', 1, 2, 3)
            r('SADD', 'otherSet', 2, 3, 4)
            r('ZADD', 'scores', '-inf', 'low', 1, 'a', 2.5, 'b', 3, 'c', 4, 'd')
            r('ZADD', 'otherScores', 10, 'b', 1, 'c', 7, 'e')
            r('ZADD', 'words', 0, 'a', 0, 'b', 0, 'c', 0, '\\255')
            r('GEOADD', 'places', 13.361389, 38.115556, 'Palermo', 15.087269, 37.502669, 'Catania', 13.58, 37.31, 'Agrigento')
            r('PFADD', 'visitors', 'a', 'b')
            r('HSET', 'oneField', 'f', 'v')
            r('SADD', 'oneMember', 'm')
            r('ZADD', 'oneScore', 1.5, 'm')
            for i = 1, 5 do r('XADD', 'stream', i .. '-1', 'n', i, 'raw', '\\255') end
            r('XGROUP', 'CREATE', 'stream', 'idle', '$')
            r('XGROUP', 'CREATE', 'stream', 'group', '4-1')
            r('XCLAIM', 'stream', 'group', 'ann', 0, '1-1', '2-1', '4-1', 'FORCE', 'IDLE', 9000000)
            r('XCLAIM', 'stream', 'group', 'bob', 0, '3-1', 'FORCE')
            r('XDEL', 'stream', '4-1')
            r('XADD', 'lateStream', '9999999999999-0', 'n', 1)
            r('SELECT', 1)
            r('SET', 'elsewhere', 1)
            """);

    /** Relative times are rounded, to 100 seconds for expiries and to hours for idle entries. */
    private static final Script<Reply> DESCRIBE = Script.of("""
            local r = redis.call
            local function stream(key)
              local groups = r('XINFO', 'GROUPS', key)
              for _, group in ipairs(groups) do
                local pending = r('XPENDING', key, group[2], '-', '+', 100)
                for _, entry in ipairs(pending) do entry[3] = math.floor(entry[3] / 3600000) end
                table.insert(group, pending)
              end
              return {r('XRANGE', key, '-', '+'), groups}
            end
            local read = {
              string = function(key) return r('GET', key) end,
              hash = function(key) return r('HGETALL', key) end,
              list = function(key) return r('LRANGE', key, 0, -1) end,
              set = function(key) return r('SORT', key, 'ALPHA') end,
              zset = function(key) return r('ZRANGE', key, 0, -1, 'WITHSCORES') end,
              stream = stream}
            -- Some builds of Redis 6.0 have no cjson.
            local function show(value)
              if type(value) ~= 'table' then return string.format('%q', tostring(value)) end
              local parts = {}
              for i, part in ipairs(value) do parts[i] = show(part) end
              return '[' .. table.concat(parts, ',') .. ']'
            end
            local function expiryOf(key)
              local exact = redis.pcall('PEXPIRETIME', key)
              if type(exact) == 'number' then return exact end
              -- Redis 6 tells only the time left.
              local left = r('TTL', key)
              return left < 0 and left or math.floor((r('TIME')[1] + left + 30) / 100) * 100000
            end
            local lines = {}
            for database = 0, 1 do
              r('SELECT', database)
              for _, key in ipairs(r('KEYS', '*')) do
                local expiry = expiryOf(key)
                if expiry > 0 and expiry < 4e12 then expiry = math.floor((r('TTL', key) + 50) / 100) * 100 end
                local value = show(read[r('TYPE', key).ok](key))
                table.insert(lines, database .. ' ' .. key .. ' ' .. expiry .. ' ' .. value)
              end
            end
            return lines
            """);

    private final RedisClient admin;
    private final Set<String> loaded;

    Dataset(RedisClient admin) {
        this.admin = admin;
        load();
        loaded = describe();
    }

    void load() {
        admin.sync().eval(LOAD, List.of());
    }

    /** How the data differs from what was loaded: keys that are new or changed, then those that were before. */
    String changes() {
        Set<String> now = describe();
        return "now " + now.stream().filter(line -> !loaded.contains(line)).toList() + " was "
                + loaded.stream().filter(line -> !now.contains(line)).toList();
    }

    private Set<String> describe() {
        return admin.sync().eval(DESCRIBE, List.of()).asList().stream()
                .map(line -> new String(line.asBytes(), ISO_8859_1))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
