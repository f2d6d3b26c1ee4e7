package io.arknet.redis.data;

import static io.arknet.redis.data.Dataset.NUMBER;
import static io.arknet.redis.data.Dataset.TEXT;

import io.arknet.redis.Script;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisCommands;
import org.springframework.data.redis.connection.ReturnType;

final class ScriptAndRawCases extends Cases {
    static final String LOADED = "return {KEYS[1], ARGV[1]}";

    ScriptAndRawCases() {
        scripts();
        raw();
    }

    private void scripts() {
        String digest = Script.of(LOADED).sha1();
        String unknown = "0".repeat(40);
        once().scriptLoad(b(LOADED));
        call().scriptExists(digest, unknown);
        call().scriptKill();
        affecting(admin -> {
                    List<Boolean> known = admin.sync().scriptExists(digest);
                    admin.sync().scriptLoad(LOADED);
                    return known;
                })
                .scriptFlush();
        call().evalSha(digest, ReturnType.MULTI, 1, TEXT, b("ÿ"));
        call().evalSha(unknown, ReturnType.VALUE, 0);
        once().evalSha(b(digest), ReturnType.MULTI, 1, TEXT, b("ÿ"));
        once().eval(b("return redis.call('incrby', KEYS[1], ARGV[1])"), ReturnType.INTEGER, 1, NUMBER, b("2"));
        eval(ReturnType.BOOLEAN, "true", "false", "1", "0", "2", "'true'", "'1'", "{1}");
        eval(ReturnType.INTEGER, "7", "nil", "'7'", "{}", "{1, 2}");
        eval(ReturnType.STATUS, "{ok = 'FINE'}", "'text'", "nil", "{err = 'NO good'}");
        eval(ReturnType.VALUE, "'\\255'", "nil", "{ok = 'FINE'}", "{'a', 'b'}", "syntax error");
        eval(
                ReturnType.MULTI,
                "{1, 'a', false, {2, {'b'}}, {ok = 'FINE'}}",
                "{}",
                "nil",
                "7",
                "'a'",
                "{1, {err = 'NO good'}}");
        String why = "Lettuce fails on a number where it expects a string, though the script has run";
        differs(why, "7").eval(b("return 7"), ReturnType.VALUE, 0);
        differs(why, "\"7\"").eval(b("return 7"), ReturnType.STATUS, 0);
    }

    private void eval(ReturnType type, String... results) {
        Stream.of(results).forEach(result -> once().eval(b("return " + result), type, 0));
    }

    private void raw() {
        """
        GET text; GET missing; GET list; get text; PING; ECHO ÿ; NOSUCH; SET text v; SET text v NX; SETEX text 500 v
        TYPE list; RENAME text new; MSET a 1; HMSET hash a 2; LSET list 0 a; LTRIM list 0 1; CLIENT GETNAME; FLUSHDB
        XGROUP CREATE stream new 0; OBJECT ENCODING number; PSETEX text 500000 v; INCR number; DEL text; TTL text
        ZRANK scores z; EXISTS text; EXISTS missing; EXPIRE text 500; EXPIREAT text 1; PEXPIRE text 500000
        PEXPIREAT text 1; HEXISTS hash x; HSET hash x 1; HSETNX hash a 1; MOVE text 1; COPY text new; MSETNX text 1
        PERSIST expiring; RENAMENX text new; SETNX text 1; SISMEMBER set 1; SMOVE set otherSet 1
        INCRBYFLOAT number 0.5; HINCRBYFLOAT hash a 0.5; ZINCRBY scores 1 a; ZSCORE scores z; ZSCORE scores low
        ZMSCORE scores a z; HGETALL hash; HGETALL missing; HKEYS hash; KEYS text; MGET text missing; LRANGE list 0 -1
        ZRANGE scores 0 1; SORT list; SMEMBERS set; SDIFF set otherSet; SINTER set otherSet; SUNION set otherSet
        LPOP list; LASTSAVE""".lines().flatMap(line -> Stream.of(line.split("; ", -1))).forEach(line -> execute(once(), line));
        execute(leavingState(), "SELECT 1");
        execute(
                differs(
                        "Inside MULTI, Lettuce's driver takes EXISTS to have one key",
                        "false",
                        Mode.IN_MULTI,
                        Mode.IN_PIPELINED_MULTI),
                "EXISTS text list");
        String why = "For commands that it has no result type for, Lettuce's driver ";
        execute(differs(why + "fails on a number", "3"), "APPEND number 1");
        execute(differs(why + "keeps only a list's last element", "['maxmemory', '0']"), "CONFIG GET maxmemory");
        execute(differs("Lettuce's driver returns a type of Lettuce's own", "['list', '1']"), "BRPOP list 1");
    }

    private static void execute(RedisCommands commands, String line) {
        String[] words = line.split(" ", -1);
        commands.execute(words[0], Stream.of(words).skip(1).map(Cases::b).toArray(byte[][]::new));
    }
}
