package io.arknet.redis.commands;

import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisFuture;
import io.arknet.redis.Reply;
import io.arknet.redis.Script;
import io.arknet.redis.ServerException;
import io.arknet.redis.args.FlushMode;
import io.arknet.redis.args.FunctionRestorePolicy;
import io.arknet.redis.result.FunctionLibrary;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScriptCommandsTest extends TypedCommandTest {
    private static final List<String> KEY = List.of(NON_ASCII);
    private static final String GET = "return redis.call('get', KEYS[1])";
    private static final String SET = "return redis.call('set', KEYS[1], ARGV[1])";
    private static final String LIBRARY = """
            #!lua name=store
            redis.register_function('put', function(keys, args) return redis.call('set', keys[1], args[1]) end)
            redis.register_function{function_name = 'take', description = 'reads', flags = {'no-writes'},
                callback = function(keys) return redis.call('get', keys[1]) end}
            """;
    private static final String SPINNER =
            "#!lua name=spinner\nredis.register_function('spin', function() while true do end end)";

    @BeforeEach
    void forgetScriptsAndFunctions() {
        client.call("SCRIPT", "FLUSH");
        client.call("FUNCTION", "FLUSH");
    }

    @Test
    void evalPassesKeysAndArgumentsAsData() {
        assertThat(redis.eval(GET, KEY).isNull()).isTrue();
        assertThat(redis.eval(SET, KEY, "') -- " + NON_ASCII).asString()).isEqualTo("OK");

        assertThat(redis.evalRo(GET, KEY).asString()).isEqualTo("') -- " + NON_ASCII);
        assertThat(redis.eval(Script.of(GET, Reply::asString), KEY)).isEqualTo("') -- " + NON_ASCII);
        assertThat(binary.eval(
                        Script.of("return KEYS[1] .. ARGV[1]", Reply::asBytes).readOnly(),
                        List.of(new byte[0]),
                        BINARY))
                .isEqualTo(BINARY);
        assertThatThrownBy(() -> redis.evalRo(SET, KEY, "v")).hasMessageContaining("Write commands are not allowed");
    }

    @Test
    void aScriptsErrorIsThrownUnlessItIsInsideAnArray() {
        assertThat(redis.eval("return {}", List.of()).asList()).isEmpty();
        assertThat(redis.eval("return {1, redis.error_reply('MINE no')}", List.of())
                        .asList())
                .containsExactly(new Reply.Int(1), new Reply.SimpleError("MINE no"));
        assertThat(mayHaveRun(SERVER_ERROR, () -> redis.eval("return redis.error_reply('MINE no')", List.of())))
                .hasMessageEndingWith("MINE no");
    }

    @Test
    void aLoadedScriptRunsByItsDigestUntilItIsFlushed() {
        String set = redis.scriptLoad(SET + " -- " + NON_ASCII);
        String get = redis.scriptLoad(GET);

        assertThat(set).isEqualTo(Script.of(SET + " -- " + NON_ASCII).sha1());
        assertThat(redis.scriptExists(set, "0".repeat(40))).containsExactly(true, false);
        assertThat(redis.evalsha(set, KEY, "v").asString()).isEqualTo("OK");
        assertThat(redis.evalshaRo(get, KEY).asString()).isEqualTo("v");
        assertThatThrownBy(() -> redis.evalshaRo(set, KEY, "v")).hasMessageContaining("Write commands are not allowed");

        redis.scriptFlush();
        assertThat(notRun(SERVER_ERROR, () -> redis.evalsha(get, KEY))).hasMessageContaining("NOSCRIPT");
    }

    @Test
    void flushingInTheBackgroundAlsoTakesEffectAtOnce() {
        String digest = redis.scriptLoad(GET);
        redis.functionLoad(LIBRARY);

        redis.scriptFlush(FlushMode.ASYNC);
        redis.functionFlush(FlushMode.ASYNC);

        assertThat(redis.scriptExists(digest)).containsExactly(false);
        assertThat(redis.functionList("*")).isEmpty();
    }

    @Test
    void functionsAreLoadedCalledReplacedAndDeleted() {
        assertThat(redis.functionLoad(LIBRARY)).isEqualTo("store");
        assertThat(redis.fcall("put", KEY, NON_ASCII).asString()).isEqualTo("OK");
        assertThat(redis.fcallRo("take", KEY).asString()).isEqualTo(NON_ASCII);
        assertThatThrownBy(() -> redis.fcallRo("put", KEY, "v")).isInstanceOf(ServerException.class);

        assertThatThrownBy(() -> redis.functionLoad(LIBRARY)).hasMessageContaining("already exists");
        assertThat(redis.functionLoadReplace(LIBRARY.replace("'get'", "'exists'")))
                .isEqualTo("store");
        assertThat(redis.fcallRo("take", KEY).asLong()).isEqualTo(1);

        redis.functionDelete("store");
        assertThatThrownBy(() -> redis.functionDelete("store")).hasMessageContaining("not found");
    }

    @Test
    void functionListDescribesTheMatchingLibraries() {
        assertThat(redis.functionList("*")).isEmpty();
        redis.functionLoad(LIBRARY);
        redis.functionLoad(SPINNER);

        assertThat(redis.functionList("st*")).singleElement().satisfies(library -> {
            assertThat(library).isEqualTo(new FunctionLibrary("store", "LUA", library.functions(), null));
            assertThat(library.functions())
                    .containsExactlyInAnyOrder(
                            new FunctionLibrary.Member("put", null, Set.of()),
                            new FunctionLibrary.Member("take", "reads", Set.of("no-writes")));
        });
        assertThat(redis.functionListWithCode("sp*"))
                .extracting(FunctionLibrary::code)
                .containsExactly(SPINNER);
    }

    @Test
    void aDumpIsRestoredByEachPolicy() {
        redis.functionLoad(LIBRARY);
        byte[] dump = redis.functionDump();
        redis.functionFlush();
        assertThat(redis.functionList("*")).isEmpty();
        redis.functionLoad(SPINNER);

        redis.functionRestore(dump, FunctionRestorePolicy.APPEND);
        assertThatThrownBy(() -> redis.functionRestore(dump, FunctionRestorePolicy.APPEND))
                .hasMessageContaining("already exists");
        redis.functionRestore(dump, FunctionRestorePolicy.REPLACE);
        assertThat(redis.functionList("*")).hasSize(2);
        redis.functionRestore(dump, FunctionRestorePolicy.FLUSH);
        assertThat(redis.functionList("*")).extracting(FunctionLibrary::name).containsExactly("store");
    }

    @Test
    void aRunningScriptOrFunctionIsKilledFromAnotherConnection() {
        redis.functionLoad(SPINNER);
        client.call("CONFIG", "SET", "busy-reply-threshold", "1");
        var victim = clients.connect(target(), options -> {}).async().withTimeout(Duration.ofSeconds(30));

        RedisFuture<Reply> script = victim.eval("while true do end", List.of("k"));
        await().until(() -> client.call("GET", "k").isError());
        redis.scriptKill();
        assertThat(mayHaveRun(SERVER_ERROR, script)).hasMessageContaining("killed");

        RedisFuture<Reply> function = victim.fcall("spin", List.of("k"));
        await().until(() -> client.call("GET", "k").isError());
        redis.functionKill();
        assertThat(mayHaveRun(SERVER_ERROR, function)).hasMessageContaining("killed");

        client.call("CONFIG", "SET", "busy-reply-threshold", "5000");
    }

    @Test
    void scriptShowGivesTheSource() {
        assertThat(redis.scriptShow(redis.scriptLoad("return 'shown'"))).isEqualTo("return 'shown'");
    }
}
