package io.arknet.redis.internal.cluster;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.CommandInfo;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.ClusterTopology;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks the cluster for the keys of a command that the client does not know. A guess could write to a node that does not
 * own the key, and not every server redirects that.
 *
 * <p>{@code COMMAND INFO} is asked once for each name. If the keys move with the arguments, {@code COMMAND GETKEYS} is
 * asked for each call too. That a server lacks a command is not remembered, since a module may be loaded later.
 */
final class KeyLookup {
    private static final int MOST_REMEMBERED = 1024;

    private final ClusterTopology topology;
    private final Runnable onAnswer;
    private final Map<ByteBuffer, CommandInfo> remembered = new HashMap<>();

    /** The latest question about each name, for calls to share. */
    private final Map<ByteBuffer, Question> asking = new HashMap<>();

    KeyLookup(ClusterTopology topology, Runnable onAnswer) {
        this.topology = topology;
        this.onAnswer = onAnswer;
    }

    /** The command with its keys, if they can be told without asking. */
    @Nullable
    CommandSpec<?> recall(CommandSpec<?> command) {
        CommandInfo info = remembered.get(nameOf(command));
        return info == null || info.hasMovableKeys(command) ? null : info.describe(command);
    }

    Task start(ClusterCall call, int index) {
        ByteBuffer name = nameOf(call.command(index));
        Question question = asking.get(name);
        if (question == null || question.isAnswered()) {
            if (asking.size() >= MOST_REMEMBERED) {
                asking.clear();
            }
            var ask = CommandInfo.questionAbout(call.command(index));
            question = new Question(() -> ask);
            asking.put(name, question);
        }
        return new Task(call, index, question);
    }

    /** No call is waiting for an answer. */
    void forgetQuestions() {
        asking.clear();
    }

    private static ByteBuffer nameOf(CommandSpec<?> command) {
        return ByteBuffer.wrap(command.argument(0));
    }

    /** The lookup for one command of a call. */
    final class Task {
        private final ClusterCall call;
        private final int index;
        private final CommandSpec<?> command;
        private final Question infoQuestion;
        private final Question keysQuestion;

        private Task(ClusterCall call, int index, Question infoQuestion) {
            CommandSpec<?> unknown = call.command(index);
            this.call = call;
            this.index = index;
            this.command = unknown;
            this.infoQuestion = infoQuestion;
            this.keysQuestion = new Question(() -> CommandInfo.questionAboutKeys(unknown));
        }

        /** True once the call has been told the command's keys, or has failed. */
        boolean advance() {
            CommandInfo info = remembered.get(nameOf(command));
            if (info != null) {
                return describe(info);
            }
            Reply answer = infoQuestion.poll();
            if (answer == null) {
                return false;
            }
            if (answer.isError()) {
                return refuse(answer);
            }
            try {
                info = CommandInfo.in(answer);
            } catch (RuntimeException malformed) {
                return refuse(answer);
            }
            if (info == null) {
                // The command goes to the node that lacks it, for that node's error. A node with other modules might
                // run it on a key that it does not own.
                call.describe(index, command, infoQuestion.answerer);
                return true;
            }
            if (remembered.size() >= MOST_REMEMBERED) {
                remembered.clear();
            }
            remembered.put(nameOf(command), info);
            return describe(info);
        }

        private boolean describe(CommandInfo info) {
            if (!info.hasMovableKeys(command)) {
                call.describe(index, info.describe(command), null);
                return true;
            }
            Reply answer = keysQuestion.poll();
            if (answer == null) {
                return false;
            }
            List<byte[]> keys = List.of();
            if (answer instanceof Reply.Array) {
                keys = answer.asList().stream().map(Reply::asBytes).toList();
            } else if (!(answer instanceof Reply.ErrorReply error
                    && ServerError.of(error.message()).means(ServerError.Meaning.NO_KEYS))) {
                return refuse(answer);
            }
            CommandSpec<?> described = info.describe(command, keys);
            if (described == null) {
                return refuse(answer);
            }
            call.describe(index, described, null);
            return true;
        }

        private boolean refuse(Reply answer) {
            String said = answer instanceof Reply.ErrorReply error
                    ? ServerErrors.withoutArguments(error.message())
                    : "its answer was of no use";
            call.noteFailure(new Failure(
                    ErrorCode.UNSUPPORTED_COMMAND,
                    "the client does not know the keys of " + command + " and the cluster would not name them (" + said
                            + "); declare them with Command.builder(name).key(key), choose a node with client.node(address),"
                            + " or give the user +command|info +command|getkeys"));
            return true;
        }
    }

    /** A question that any node can answer. It is put to another if one is lost or not ready. */
    private final class Question {
        private final Supplier<CommandSpec<Reply>> command;
        private @Nullable NodeQuery query;
        private @Nullable Node answerer;

        Question(Supplier<CommandSpec<Reply>> command) {
            this.command = command;
        }

        boolean isAnswered() {
            return answerer != null;
        }

        @Nullable
        Reply poll() {
            if (query == null) {
                Node node = topology.informant();
                query = node == null ? null : new NodeQuery(node, command.get(), this::onOver);
                return null;
            }
            Reply answer = query.answer();
            if (isFinal(answer)) {
                answerer = query.node;
                return answer;
            }
            query = query.isPending() ? query : null;
            return null;
        }

        /** Only a final answer wakes the preflight. Otherwise its timer asks again, so a busy server is not flooded. */
        private void onOver() {
            if (query != null && isFinal(query.answer())) {
                onAnswer.run();
            }
        }

        private static boolean isFinal(@Nullable Reply answer) {
            return answer != null
                    && !(answer instanceof Reply.ErrorReply error && ServerErrors.isTemporary(error.message()));
        }
    }
}
