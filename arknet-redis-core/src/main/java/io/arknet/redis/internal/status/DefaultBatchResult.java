package io.arknet.redis.internal.status;

import io.arknet.redis.BatchResult;
import io.arknet.redis.RedisException;
import java.util.List;

/** The implementation of {@link BatchResult}. */
public record DefaultBatchResult(boolean aborted, List<RedisException> errors) implements BatchResult {}
