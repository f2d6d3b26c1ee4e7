package io.arknet.redis.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerErrorsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SET     | READONLY You can't write against a read only replica. | false
            SET     | OOM command not allowed                               | false
            GET     | LOADING Redis is loading the dataset in memory        | false
            GET     | BUSY Redis is busy running a script.                  | false
            GET     | MOVED 1 :7001                                         | false
            GET     | ERR wrong number of arguments for 'get' command       | false
            EVALSHA | NOSCRIPT No matching script. Please use EVAL.         | false
            EVALSHA | NOSCRIPT No matching script.                          | false
            BLPOP   | UNBLOCKED force unblock from blocking operation       | false
            BLPOP   | UNBLOCKED client unblocked via CLIENT UNBLOCK         | false
            RESTORE | BUSYKEY Target key name already exists.               | true
            INCR    | ERR value is not an integer or out of range           | true
            EVALSHA | NOSCRIPT said the script                              | true
            EVALSHA | OOM command not allowed                               | true
            EVAL    | NOSCRIPT No matching script. Please use EVAL.         | true
            FCALL   | READONLY You can't write against a read only replica. | true
            """)
    void onlyARefusalThatNoScriptCouldHaveMadeUpProvesThatNothingRan(String command, String error, boolean mayHaveRun) {
        assertThat(ServerErrors.exception(CommandSpec.raw(command), "host:1", error)
                        .mayHaveRun())
                .isEqualTo(mayHaveRun);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ERR unknown command 'AUHT', with args beginning with: 'secret'  | ERR unknown command 'AUHT'
            ERR unknown command `HELLO`, with args beginning with: `secret` | ERR unknown command `HELLO`
            ERR unknown command 'AUTH sec'ret', with args beginning with:   | ERR unknown command
            ERR unknown command `AUTH secret`, with args beginning with:    | ERR unknown command
            ERR Error in ACL SETUSER modifier '<se': cret': No such one     | ERR Error in ACL SETUSER modifier: No such one
            ERR wrong number of arguments for 'get' command                 | ERR wrong number of arguments for 'get' command
            """)
    void whatTheServerRepeatsOfTheArgumentsIsLeftOut(String error, String shown) {
        assertThat(ServerErrors.withoutArguments(error)).isEqualTo(shown);
    }
}
