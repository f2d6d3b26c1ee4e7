package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.arknet.redis.ServerException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** The typed-command tests that cannot pass on a cluster, and why. */
final class NotOnCluster implements InvocationInterceptor {
    private static final String ONE_DATABASE = "not allowed in cluster mode|DB index is out of range";

    /** These still run, and must end with this refusal from the server. */
    private static final Map<String, String> REFUSED = Map.of(
            "selectSwitchesOnlyTheLease", ONE_DATABASE,
            "flushdbEmptiesOneDatabaseAndFlushallEveryOne", ONE_DATABASE,
            "copyAndMoveReachAnotherDatabase", ONE_DATABASE,
            "sortLooksUpOtherKeys", "BY option of SORT denied in Cluster mode");

    /** These are about one particular server, and are reported as skipped. */
    private static final Map<String, List<String>> ONE_SERVER = Map.of(
            "it starts single servers of its own",
            List.of(
                    "theFlushModeDecidesWhoFreesTheMemory",
                    "configChangesSettings",
                    "snapshotsAreWritten",
                    "aScheduledSnapshotWaitsForTheRewrite",
                    "theSlowLogListsCommandsNewestFirst",
                    "roleTellsPrimaryFromReplica",
                    "waitaofSaysWhoHasTheWritesOnDisk",
                    "waitCoversTheWritesOfItsLeaseOrPipeline"),
            "it lists the connections of one server",
            List.of("clientListHasEveryConnection"),
            "it makes up a server's cursor, and a cluster's are the client's own",
            List.of("aCursorMayUseAll64Bits"));

    @Override
    public void interceptTestMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        String name = call.getExecutable().getName();
        boolean clustered = ((TypedCommandTest) context.getRequiredTestInstance()).clustered;
        ONE_SERVER.forEach((reason, names) -> assumeFalse(clustered && names.contains(name), reason));
        if (clustered && REFUSED.containsKey(name)) {
            assertThatThrownBy(test::proceed)
                    .isInstanceOf(ServerException.class)
                    .message()
                    .containsPattern(REFUSED.get(name));
        } else {
            test.proceed();
        }
    }
}
