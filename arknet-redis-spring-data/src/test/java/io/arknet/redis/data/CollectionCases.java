package io.arknet.redis.data;

import static io.arknet.redis.data.Dataset.HASH;
import static io.arknet.redis.data.Dataset.LIST;
import static io.arknet.redis.data.Dataset.MISSING;
import static io.arknet.redis.data.Dataset.NEW;
import static io.arknet.redis.data.Dataset.ONE_FIELD;
import static io.arknet.redis.data.Dataset.ONE_MEMBER;
import static io.arknet.redis.data.Dataset.OTHER_SET;
import static io.arknet.redis.data.Dataset.SET;
import static io.arknet.redis.data.Dataset.VISITORS;

import org.springframework.data.redis.connection.RedisListCommands.Direction;
import org.springframework.data.redis.connection.RedisListCommands.Position;
import org.springframework.data.redis.core.ScanOptions;

final class CollectionCases extends Cases {
    CollectionCases() {
        hashes();
        lists();
        sets();
        call().pfAdd(VISITORS, b("c"), b("d"));
        call().pfAdd(VISITORS, b("a"));
        call().pfAdd(VISITORS);
        call().pfCount(VISITORS, MISSING);
        call().pfMerge(NEW, VISITORS, MISSING);
    }

    private void hashes() {
        call().hSet(HASH, b("a"), b("2"));
        call().hSetNX(HASH, b("a"), b("2"));
        call().hGet(HASH, b("b"));
        call().hMGet(HASH, b("a"), b("x"), b("c"));
        call().hMSet(HASH, map("a", "2", "ÿ", "3"));
        call().hIncrBy(HASH, b("a"), 2);
        call().hIncrBy(HASH, b("a"), 0.5);
        call().hExists(HASH, b("a"));
        call().hDel(HASH, b("a"), b("x"));
        call().hLen(HASH);
        call().hKeys(HASH);
        call().hVals(HASH);
        call().hGetAll(HASH);
        call().hRandField(ONE_FIELD);
        call().hRandField(ONE_FIELD, -2);
        call().hRandFieldWithValues(ONE_FIELD);
        call().hRandFieldWithValues(ONE_FIELD, -2);
        call().hScan(HASH, ScanOptions.scanOptions().match("[ab]").build());
        call().hStrLen(HASH, b("b"));
    }

    private void lists() {
        call().rPush(LIST, b("a"), b("b"));
        call().lPush(LIST, b("a"), b("b"));
        call().rPushX(LIST, b("a"));
        call().lPushX(LIST, b("a"));
        call().lPos(LIST, b("1"));
        call().lPos(LIST, b("1"), -1, null);
        call().lPos(LIST, b("1"), null, 0);
        call().lLen(LIST);
        call().lRange(LIST, 1, -1);
        call().lTrim(LIST, 1, 2);
        call().lIndex(LIST, -2);
        call().lInsert(LIST, Position.BEFORE, b("2"), b("a"));
        call().lInsert(LIST, Position.AFTER, b("2"), b("a"));
        call().lInsert(LIST, Position.AFTER, b("x"), b("a"));
        call().lMove(LIST, NEW, Direction.LEFT, Direction.RIGHT);
        call().lMove(LIST, LIST, Direction.RIGHT, Direction.LEFT);
        call().lSet(LIST, 1, b("a"));
        call().lRem(LIST, -1, b("1"));
        call().lPop(LIST);
        call().lPop(LIST, 2);
        call().rPop(LIST);
        call().rPop(LIST, 2);
        call().rPopLPush(LIST, NEW);
        once().bLMove(LIST, LIST, Direction.LEFT, Direction.RIGHT, 0);
        once().bLMove(MISSING, NEW, Direction.LEFT, Direction.RIGHT, 0.01);
        call().bLPop(0, MISSING, LIST);
        call().bLPop(1, HASH);
        call().bRPop(1, MISSING, LIST);
        call().bRPopLPush(1, LIST, NEW);
    }

    private void sets() {
        call().sAdd(SET, b("3"), b("4"));
        differs("Lettuce refuses an empty list; we give the empty result", "0").sAdd(SET);
        call().sRem(SET, b("3"), b("4"));
        call().sPop(ONE_MEMBER);
        call().sPop(SET, 5);
        call().sMove(SET, OTHER_SET, b("1"));
        call().sCard(SET);
        call().sIsMember(SET, b("1"));
        call().sMIsMember(SET, b("1"), b("4"));
        call().sDiff(SET, OTHER_SET);
        call().sDiffStore(NEW, SET, OTHER_SET);
        call().sInter(SET, OTHER_SET);
        call().sInterStore(NEW, SET, OTHER_SET);
        call().sInterCard(SET, OTHER_SET);
        call().sUnion(SET, OTHER_SET);
        call().sUnionStore(NEW, SET, OTHER_SET);
        call().sMembers(SET);
        call().sRandMember(ONE_MEMBER);
        call().sRandMember(ONE_MEMBER, -2);
        call().sScan(SET, ScanOptions.scanOptions().match("[12]").build());
    }
}
