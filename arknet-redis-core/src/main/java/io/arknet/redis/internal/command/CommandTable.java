package io.arknet.redis.internal.command;

import static io.arknet.redis.internal.command.BlockTime.Timeout.millis;
import static io.arknet.redis.internal.command.BlockTime.Timeout.millisAfterBlock;
import static io.arknet.redis.internal.command.BlockTime.Timeout.seconds;
import static io.arknet.redis.internal.command.Fanout.Target.NODES;
import static io.arknet.redis.internal.command.Fanout.Target.PRIMARIES;
import static io.arknet.redis.internal.command.Fanout.Target.REACHABLE_NODES;
import static io.arknet.redis.internal.command.KeyPositions.FIRST;
import static io.arknet.redis.internal.command.KeyPositions.NONE;
import static io.arknet.redis.internal.command.KeyPositions.at;
import static io.arknet.redis.internal.command.KeyPositions.counted;
import static io.arknet.redis.internal.command.KeyPositions.destination;
import static io.arknet.redis.internal.command.KeyPositions.range;

import io.arknet.redis.internal.command.CommandTraits.Rows;
import io.arknet.redis.internal.command.Fanout.Merge;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the client knows of each command by its name, up to Redis 8.10 and Valkey 9.1 and for their common modules.
 * Nothing else tests a command's name: it asks the {@link CommandSpec}, which looks its row up once.
 *
 * <p>A new command goes into one list of {@link #reads} or {@link #writes}, by where its keys are, and then into any list
 * further down that applies. {@code A|B} is the subcommand B of A; a subcommand that is not listed has A's row.
 */
final class CommandTable {
    private static final Map<String, CommandTraits> ROWS = new HashMap<>();
    private static final KeyPositions ALL = range(1, -1, 1);
    private static final int LAST = -1;

    static {
        addReads();
        addWrites();
        addScripts();
        addServerCommands();
        addModules();
        addConnectionState();
        addBlocking();
        addFanouts();
    }

    private CommandTable() {}

    /** By the name in upper case. */
    static CommandTraits of(String name) {
        return ROWS.getOrDefault(name, CommandTraits.UNKNOWN);
    }

    private static void addReads() {
        reads(FIRST, """
                BITCOUNT BITFIELD_RO BITPOS DIGEST DUMP EXPIRETIME GET GETBIT GETRANGE PEXPIRETIME PTTL SORT_RO STRLEN
                SUBSTR TTL TYPE GEODIST GEOHASH GEOPOS GEORADIUSBYMEMBER_RO GEORADIUS_RO GEOSEARCH
                HEXISTS HEXPIRETIME HGET HGETALL HKEYS HLEN HMGET HPEXPIRETIME HPTTL HRANDFIELD HSCAN HSTRLEN HTTL HVALS
                LINDEX LLEN LPOS LRANGE SCARD SISMEMBER SMEMBERS SMISMEMBER SRANDMEMBER SSCAN
                VCARD VDIM VEMB VGETATTR VINFO VISMEMBER VLINKS VRANDMEMBER VRANGE VSIM XLEN XPENDING XRANGE XREVRANGE
                ZCARD ZCOUNT ZLEXCOUNT ZMSCORE ZRANDMEMBER ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZRANK ZREVRANGE
                ZREVRANGEBYLEX ZREVRANGEBYSCORE ZREVRANK ZSCAN ZSCORE CLUSTERSCAN""");
        reads(ALL, "EXISTS MGET PFCOUNT SDIFF SINTER SUNION TOUCH");
        reads(at(1, 2), "LCS");
        reads(at(2), "MEMORY|USAGE OBJECT XINFO");
        reads(counted(1), "SDIFFCARD SINTERCARD SUNIONCARD ZDIFF ZINTER ZINTERCARD ZUNION");
        reads(KeyPositions::streams, "XREAD");
        reads(NONE, "DBSIZE KEYS LOLWUT RANDOMKEY SCAN");

        mark(Trait.CURSOR, "CLUSTERSCAN HSCAN SCAN SSCAN ZSCAN");
        mark(Trait.SCANS_KEYSPACE, "SCAN");
        mark(Trait.SCANS_ELEMENTS, "HSCAN SSCAN ZSCAN");
        mark(Trait.PRIMARY_ONLY, "TOUCH");
        // The server's flags would also allow TOUCH, XREAD, EVAL_RO and SORT_RO, which depend on more than the value.
        mark(Trait.CACHEABLE, """
                EXISTS TYPE GET MGET GETRANGE STRLEN GETBIT BITCOUNT BITPOS BITFIELD_RO
                HGET HMGET HGETALL HEXISTS HKEYS HVALS HLEN HSTRLEN LINDEX LLEN LPOS LRANGE
                SCARD SISMEMBER SMISMEMBER SMEMBERS ZCARD ZCOUNT ZLEXCOUNT ZRANGE ZRANK ZREVRANK ZSCORE ZMSCORE
                ZRANGEBYLEX ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYLEX ZREVRANGEBYSCORE XLEN XRANGE XREVRANGE
                GEODIST GEOHASH GEOPOS GEORADIUS_RO GEORADIUSBYMEMBER_RO GEOSEARCH""");
    }

    private static void addWrites() {
        writes(FIRST, """
                APPEND BITFIELD DECR DECRBY DELEX DELIFEQ GETDEL GETEX GETSET INCR INCRBY INCRBYFLOAT INCREX PSETEX SET
                SETBIT SETEX SETNX SETRANGE EXPIRE EXPIREAT MOVE PERSIST PEXPIRE PEXPIREAT RESTORE RESTORE-ASKING
                HDEL HEXPIRE HEXPIREAT HGETDEL HGETEX HINCRBY HINCRBYFLOAT HMSET HPERSIST HPEXPIRE HPEXPIREAT HSET
                HSETEX HSETNX LINSERT LPOP LPUSH LPUSHX LREM LSET LTRIM RPOP RPUSH RPUSHX GEOADD PFADD SADD SPOP SREM
                VADD VREM VSETATTR XACK XACKDEL XADD XAUTOCLAIM XCFGSET XCLAIM XDEL XDELEX XIDMPRECORD XNACK XSETID XTRIM
                ZADD ZINCRBY ZPOPMAX ZPOPMIN ZREM ZREMRANGEBYLEX ZREMRANGEBYRANK ZREMRANGEBYSCORE""");
        writes(ALL, "DEL PFMERGE SDIFFSTORE SINTERSTORE SUNIONSTORE UNLINK");
        writes(at(1, 2), """
                BLMOVE BLMOVEM BRPOPLPUSH COPY GEOSEARCHSTORE LMOVE LMOVEM RENAME RENAMENX RPOPLPUSH SMOVE
                ZRANGESTORE""");
        writes(at(2), "PFDEBUG XGROUP");
        writes(range(1, -1, 2), "MSET MSETNX");
        writes(range(1, -2, 1), "BLPOP BRPOP BZPOPMAX BZPOPMIN");
        writes(range(2, -1, 1), "BITOP");
        writes(counted(1), "LMPOP ZMPOP");
        writes(counted(1, 2), "MSETEX");
        writes(counted(2), "BLMPOP BZMPOP");
        writes(FIRST.and(counted(2)), "ZDIFFSTORE ZINTERSTORE ZUNIONSTORE");
        writes(FIRST.and(destination(2)), "SORT");
        writes(FIRST.and(destination(5)), "GEORADIUSBYMEMBER");
        writes(FIRST.and(destination(6)), "GEORADIUS");
        writes(KeyPositions::streams, "XREADGROUP");
        writes(KeyPositions::migrated, "MIGRATE");

        mark(Trait.SET_OPTIONS, "SET");
        mark(Trait.FLUSHES_EVERYTHING, "FLUSHALL FLUSHDB SWAPDB TRIMSLOTS CLUSTER|FLUSHSLOT");
        each("PUBLISH").is(Trait.PUBLISHES).affinity(1); // Only one node keeps a channel's order.
        each("SPUBLISH").is(Trait.PUBLISHES, Trait.SHARD_CHANNEL);
    }

    private static void addScripts() {
        writes(counted(2), "EVAL EVALSHA FCALL");
        reads(counted(2), "EVAL_RO EVALSHA_RO FCALL_RO");
        mark(Trait.SCRIPT, "EVAL EVALSHA FCALL EVAL_RO EVALSHA_RO FCALL_RO");
        each("EVALSHA EVALSHA_RO").is(Trait.BY_DIGEST, Trait.PRIMARY_ONLY);
    }

    private static void addServerCommands() {
        writes(NONE, """
                ACL BGREWRITEAOF BGSAVE CLIENT CLUSTER COMMANDLOG CONFIG DEBUG FAILOVER FUNCTION HOTKEYS LATENCY MEMORY
                MODULE PFSELFTEST REPLICAOF SAVE SCRIPT SHUTDOWN SLAVEOF SLOWLOG""");
        mark(Trait.INFORMATIONAL, """
                COMMAND ECHO INFO LASTSAVE PING PUBSUB ROLE TIME ACL|WHOAMI CLIENT|GETNAME CLIENT|ID CLIENT|INFO
                CLIENT|LIST CLUSTER|COUNTKEYSINSLOT CLUSTER|GETKEYSINSLOT CLUSTER|INFO CLUSTER|KEYSLOT CLUSTER|MYID
                CLUSTER|NODES CLUSTER|SHARDS CLUSTER|SLOTS CONFIG|GET FUNCTION|DUMP FUNCTION|LIST FUNCTION|STATS
                MEMORY|STATS MODULE|LIST PUBSUB|CHANNELS PUBSUB|NUMPAT PUBSUB|NUMSUB PUBSUB|SHARDCHANNELS
                PUBSUB|SHARDNUMSUB SCRIPT|EXISTS SCRIPT|SHOW SLOWLOG|GET SLOWLOG|LEN""");
    }

    private static void addModules() {
        reads(FIRST, """
                JSON.ARRINDEX JSON.ARRLEN JSON.GET JSON.OBJKEYS JSON.OBJLEN JSON.RESP JSON.STRLEN JSON.TYPE
                BF.CARD BF.EXISTS BF.INFO BF.MEXISTS BF.SCANDUMP CF.COUNT CF.EXISTS CF.INFO CF.MEXISTS CF.SCANDUMP
                CMS.INFO CMS.QUERY TOPK.COUNT TOPK.INFO TOPK.LIST TOPK.QUERY TDIGEST.BYRANK TDIGEST.BYREVRANK
                TDIGEST.CDF TDIGEST.INFO TDIGEST.MAX TDIGEST.MIN TDIGEST.QUANTILE TDIGEST.RANK TDIGEST.REVRANK
                TDIGEST.TRIMMED_MEAN TS.GET TS.INFO TS.RANGE TS.READ TS.REVRANGE FT.SUGGET FT.SUGLEN""");
        reads(range(1, -2, 1), "JSON.MGET");
        reads(at(2), "JSON.DEBUG");
        reads(NONE, "TS.MGET TS.MRANGE TS.MREVRANGE TS.QUERYINDEX FT._LIST");
        writes(FIRST, """
                JSON.ARRAPPEND JSON.ARRINSERT JSON.ARRPOP JSON.ARRTRIM JSON.CLEAR JSON.DEL JSON.FORGET JSON.MERGE
                JSON.NUMINCRBY JSON.NUMMULTBY JSON.SET JSON.STRAPPEND JSON.TOGGLE
                BF.ADD BF.INSERT BF.LOADCHUNK BF.MADD BF.RESERVE CF.ADD CF.ADDNX CF.DEL CF.INSERT CF.INSERTNX
                CF.LOADCHUNK CF.RESERVE CMS.INCRBY CMS.INITBYDIM CMS.INITBYPROB TOPK.ADD TOPK.INCRBY TOPK.RESERVE
                TDIGEST.ADD TDIGEST.CREATE TDIGEST.RESET TS.ADD TS.ALTER TS.CREATE TS.DECRBY TS.DEL TS.INCRBY
                FT.SUGADD FT.SUGDEL""");
        writes(range(1, -1, 3), "JSON.MSET TS.MADD");
        writes(at(1, 2), "TS.CREATERULE TS.DELETERULE");
        writes(FIRST.and(counted(2)), "CMS.MERGE TDIGEST.MERGE");
        writes(NONE, "FT.CONFIG");

        // An index is not a key, but its name chooses the node, so that a cursor is read where it was opened.
        each("""
                FT.AGGREGATE FT.DICTDUMP FT.EXPLAIN FT.EXPLAINCLI FT.HYBRID FT.INFO FT.PROFILE FT.SEARCH FT.SPELLCHECK
                FT.SYNDUMP FT.TAGVALS""").is(Trait.READ_ONLY).affinity(1);
        each("""
                FT.ALIASADD FT.ALIASDEL FT.ALIASUPDATE FT.ALTER FT.CREATE FT.DICTADD FT.DICTDEL FT.DROPINDEX
                FT.SYNUPDATE""").affinity(1);
        each("FT.CURSOR").affinity(2); // Not read-only: reading a cursor advances it.
        mark(Trait.CURSOR, "FT.AGGREGATE FT.CURSOR FT.HYBRID");
    }

    private static void addConnectionState() {
        each("""
                SUBSCRIBE UNSUBSCRIBE PSUBSCRIBE PUNSUBSCRIBE SSUBSCRIBE SUNSUBSCRIBE MONITOR HELLO SYNC PSYNC REPLCONF
                SCRIPT|DEBUG CLIENT|REPLY""").scope(Scope.NOWHERE);
        each("""
                MULTI EXEC DISCARD WATCH UNWATCH SELECT AUTH RESET READONLY READWRITE ASKING
                CLIENT|TRACKING CLIENT|CACHING CLIENT|SETNAME""").scope(Scope.LEASE);
        each("QUIT CLIENT|NO-EVICT CLIENT|NO-TOUCH CLIENT|SETINFO CLIENT|CAPA CLIENT|IMPORT-SOURCE")
                .scope(Scope.LAST_LEASE);
        each("WATCH").keys(ALL);
        mark(Trait.ANY_CONNECTION, "ECHO TIME PUBLISH SPUBLISH MULTI EXEC");
        mark(Trait.LOGS_IN, "AUTH HELLO");
        mark(Trait.SWITCHES_SESSION, "SELECT AUTH RESET");
        mark(Trait.BEGINS_TRANSACTION, "MULTI");
        mark(Trait.ENDS_TRANSACTION, "EXEC DISCARD RESET");
        mark(Trait.SETS_WATCH, "WATCH UNWATCH");
        mark(Trait.NOT_QUEUED, "MULTI EXEC DISCARD WATCH RESET QUIT");
    }

    private static void addBlocking() {
        each("BLPOP").blocks(seconds(LAST)).pops(PopEnd.LEFT);
        each("BRPOP").blocks(seconds(LAST)).pops(PopEnd.RIGHT);
        each("BZPOPMIN").blocks(seconds(LAST)).pops(PopEnd.MIN);
        each("BZPOPMAX").blocks(seconds(LAST)).pops(PopEnd.MAX);
        each("BLMPOP BZMPOP").blocks(seconds(1)).is(Trait.NAMES_POP_END);
        each("BLMOVE BRPOPLPUSH").blocks(seconds(LAST));
        each("BLMOVEM").blocks(seconds(5));
        each("XREAD XREADGROUP").blocks(millisAfterBlock(1));
        mark(Trait.READS_AFTER_IDS, "XREAD");
        each("TS.READ").blocks(millisAfterBlock(3));
        each("WAIT WAITAOF").blocks(millis(LAST)).is(Trait.AWAITS_DURABILITY);
    }

    private static void addFanouts() {
        each("MGET").split(1, Merge.BY_KEY);
        each("MSET").split(2, Merge.FIRST);
        each("DEL EXISTS TOUCH UNLINK").split(1, Merge.SUM);
        each("DBSIZE").broadcast(PRIMARIES, Merge.SUM);
        each("KEYS").broadcast(PRIMARIES, Merge.UNION);
        each("RANDOMKEY").broadcast(PRIMARIES, Merge.ANY_VALUE);
        each("SCRIPT|EXISTS").broadcast(PRIMARIES, Merge.LEAST);
        each("SCRIPT|KILL FUNCTION|KILL").broadcast(PRIMARIES, Merge.ANY_SUCCESS);
        each("""
                FLUSHALL FLUSHDB SAVE BGSAVE BGREWRITEAOF SCRIPT|LOAD SCRIPT|FLUSH
                FUNCTION|LOAD FUNCTION|DELETE FUNCTION|FLUSH FUNCTION|RESTORE""").broadcast(PRIMARIES, Merge.FIRST);
        each("""
                CONFIG|SET CONFIG|RESETSTAT CONFIG|REWRITE SLOWLOG|RESET
                ACL|SETUSER ACL|DELUSER ACL|SAVE ACL|LOAD""").broadcast(NODES, Merge.FIRST);
        each("PUBSUB|CHANNELS PUBSUB|SHARDCHANNELS").broadcast(REACHABLE_NODES, Merge.UNION);
        each("PUBSUB|NUMSUB PUBSUB|SHARDNUMSUB").broadcast(REACHABLE_NODES, Merge.SUM_BY_NAME);
        each("PUBSUB|NUMPAT").broadcast(REACHABLE_NODES, Merge.SUM);
    }

    private static void reads(KeyPositions keys, String names) {
        each(names).keys(keys).is(Trait.READ_ONLY);
    }

    private static void writes(KeyPositions keys, String names) {
        each(names).keys(keys);
    }

    private static void mark(Trait trait, String names) {
        each(names).is(trait);
    }

    /** The rows of these names, which it adds if they are new. */
    private static Rows each(String names) {
        List<CommandTraits> rows = new ArrayList<>();
        for (String name : split(names)) {
            String[] words = name.split("\\|", -1);
            CommandTraits row = ROWS.computeIfAbsent(words[0], CommandTraits::new);
            rows.add(words.length == 1 ? row : row.subcommand(words[1]));
        }
        return new Rows(rows);
    }

    /** With no regular expression, which would take a cold JVM longer than the rest of the table does. */
    static String[] split(String names) {
        return names.replace('\n', ' ').split(" ", -1);
    }
}
