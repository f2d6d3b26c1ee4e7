package io.arknet.redis.internal.command;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The releases that brought a command or one of its options, to explain an older server's error. Nothing is refused on
 * the strength of it: hosted services report versions that say little about what they run.
 */
final class CommandReleases {
    /**
     * @param option how a message names the option, or null if the whole command is meant
     * @param releases such as {@code Redis 8.4 or Valkey 9.1}
     */
    private record Requirement(@Nullable String option, Predicate<CommandSpec<?>> isUsedBy, String releases) {}

    /** Not made by the class's initializer, which could never run again if it ran out of heap or stack. */
    private static volatile @Nullable CommandReleases table;

    private final Map<String, List<Requirement>> byName = new HashMap<>();

    private CommandReleases() {
        addCommandReleases();
        addOptionReleases();
    }

    private static List<Requirement> requirementsOf(String name) {
        CommandReleases releases = table;
        if (releases == null) {
            table = releases = new CommandReleases();
        }
        return releases.byName.getOrDefault(name, List.of());
    }

    /** What the command needs, if this error is how a server that lacks it would answer; otherwise null. */
    static @Nullable String explain(CommandSpec<?> command, ServerError error) {
        boolean unknownCommand = error == ServerError.UNKNOWN_COMMAND;
        String explanation = null;
        for (Requirement needed : requirementsOf(command.name())) {
            boolean fits = needed.option == null ? unknownCommand : error.means(ServerError.Meaning.BAD_SYNTAX);
            if (fits && needed.isUsedBy.test(command)) {
                // The table lists the oldest first, so the last is the one to meet.
                explanation = command.name() + (needed.option == null ? "" : " " + needed.option) + " needs "
                        + needed.releases;
            }
        }
        return explanation;
    }

    /** Every Valkey has what Redis 7.2 has. */
    private void addCommandReleases() {
        since("Redis 6.2", """
                BLMOVE COPY GEOSEARCH GEOSEARCHSTORE GETDEL GETEX HRANDFIELD LMOVE RESET SMISMEMBER XAUTOCLAIM ZDIFF
                ZDIFFSTORE ZINTER ZMSCORE ZRANDMEMBER ZRANGESTORE ZUNION""");
        since("Redis 7.0", """
                BLMPOP BZMPOP EVAL_RO EVALSHA_RO EXPIRETIME FCALL FCALL_RO FUNCTION LCS LMPOP PEXPIRETIME SINTERCARD
                SORT_RO SPUBLISH SSUBSCRIBE SUNSUBSCRIBE ZINTERCARD ZMPOP""");
        since("Redis 7.2", "WAITAOF");
        since(
                "Redis 7.4 or Valkey 9.0",
                "HEXPIRE HEXPIREAT HEXPIRETIME HPERSIST HPEXPIRE HPEXPIREAT HPEXPIRETIME HPTTL HTTL");
        since("Redis 8.0", "VADD VCARD VDIM VEMB VGETATTR VINFO VISMEMBER VLINKS VRANDMEMBER VREM VSETATTR VSIM");
        since("Redis 8.0 or Valkey 9.0", "HGETEX HSETEX");
        since("Redis 8.0 or Valkey 9.1", "HGETDEL");
        since("Redis 8.2", "XACKDEL XDELEX");
        since("Redis 8.4", "DELEX DIGEST VRANGE");
        since("Redis 8.4 or Valkey 9.1", "MSETEX");
        since("Redis 8.6", "XCFGSET");
        since("Valkey 9.0", "DELIFEQ");
    }

    /** Oldest first. */
    private void addOptionReleases() {
        since("Redis 6.2", "CLIENT", 1, "INFO");
        since("Redis 6.2", "FLUSHALL FLUSHDB", 1, "SYNC");
        since("Redis 6.2", "GEOADD", 2, "NX", "XX", "CH");
        since("Redis 6.2", "LPOP RPOP", "with a count", longerThan(2));
        since("Redis 6.2", "SCRIPT", 2, "SYNC", "ASYNC");
        since("Redis 6.2", "SET", 3, "GET", "EXAT", "PXAT");
        since("Redis 6.2", "XADD XTRIM", 2, "NOMKSTREAM", "MINID", "LIMIT");
        since("Redis 6.2", "XGROUP", 1, "CREATECONSUMER");
        since("Redis 6.2", "XPENDING", 3, "IDLE");
        since("Redis 6.2", "ZADD", 2, "GT", "LT");
        since("Redis 7.0", "BITCOUNT BITPOS", 4, "BIT", "BYTE");
        since("Redis 7.0", "CONFIG", "with several patterns", keyword(1, "GET").and(longerThan(3)));
        since("Redis 7.0", "CONFIG", "with several settings", keyword(1, "SET").and(longerThan(4)));
        since("Redis 7.0", "EXPIRE EXPIREAT PEXPIRE PEXPIREAT", 3, "NX", "XX", "GT", "LT");
        since("Redis 7.0", "INFO", "with several sections", longerThan(2));
        since("Redis 7.0", "PUBSUB", 1, "SHARDCHANNELS", "SHARDNUMSUB");
        since("Redis 7.0", "SET", "with both NX and GET", keyword(3, "NX").and(keyword(3, "GET")));
        since("Redis 7.0", "XADD", "with a generated sequence number", argumentLike("\\d+-\\*"));
        since("Redis 7.0", "XGROUP", 5, "ENTRIESREAD");
        since("Redis 7.0", "XSETID", 3, "ENTRIESADDED", "MAXDELETEDID");
        since("Redis 7.2", "ZRANK ZREVRANK", 3, "WITHSCORE");
        since("Redis 7.4 or Valkey 8.0", "HSCAN", 3, "NOVALUES");
        since("Redis 7.4", "XREAD", "from the last entry", argumentLike("\\+"));
        since("Redis 8.2", "BITOP", 1, "DIFF", "DIFF1", "ANDOR", "ONE");
        since("Redis 8.2", "VSIM", 4, "WITHATTRIBS");
        since("Redis 8.2", "XADD XTRIM", 2, "KEEPREF", "DELREF", "ACKED");
        since("Redis 8.4 or Valkey 8.1", "SET", 3, "IFEQ");
        since("Redis 8.4", "SET", 3, "IFNE", "IFDEQ", "IFDNE");
        since("Redis 8.4", "XREADGROUP", 4, "CLAIM");
        since("Redis 8.6", "XADD", 2, "IDMP", "IDMPAUTO");
        since("Valkey 8.0", "SCRIPT", 1, "SHOW");
        since("Valkey 8.0", "ZSCAN", 3, "NOSCORES");
        since("Valkey 9.0", "GEOSEARCH GEOSEARCHSTORE", 2, "BYPOLYGON");
    }

    private void since(String releases, String names) {
        since(releases, names, null, command -> true);
    }

    private void since(String releases, String names, int firstOption, String... keywords) {
        for (String option : keywords) {
            since(releases, names, option, keyword(firstOption, option));
        }
    }

    private void since(String releases, String names, @Nullable String option, Predicate<CommandSpec<?>> isUsedBy) {
        for (String name : CommandTable.split(names)) {
            byName.computeIfAbsent(name, same -> new ArrayList<>()).add(new Requirement(option, isUsedBy, releases));
        }
    }

    /** Whether an argument from this position on is one of the keywords. A value may spell one, which only adds a hint. */
    private static Predicate<CommandSpec<?>> keyword(int from, String... keywords) {
        return command -> IntStream.range(from, command.argumentCount())
                .mapToObj(command::keyword)
                .anyMatch(List.of(keywords)::contains);
    }

    /** Whether the command has more arguments than this, counting its name. */
    private static Predicate<CommandSpec<?>> longerThan(int arguments) {
        return command -> command.argumentCount() > arguments;
    }

    /** Whether an argument after the key matches the pattern. */
    private static Predicate<CommandSpec<?>> argumentLike(String pattern) {
        return command -> IntStream.range(2, command.argumentCount())
                .anyMatch(position -> command.keyword(position).matches(pattern));
    }
}
