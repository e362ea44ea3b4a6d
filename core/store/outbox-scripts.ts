// The Lua behind `Outbox`. Each change is one script, so that it is atomic and can be part of a transaction.

import { DAY_MS } from '../duration.js';

/** Once sent, a brief message is kept for a day, and only while it is among this many of the latest. */
export const MAX_BRIEF = 1000;
const BRIEF_MS = DAY_MS;

// A routine edit does not cost a waiting message its place.
export const PUT = `
if redis.call('HSETNX', KEYS[1], 'address', ARGV[2]) == 1 then
  redis.call('HSET', KEYS[1], 'version', 1, 'page', ARGV[8], 'order', redis.call('INCR', KEYS[3]))
end
local waiting = redis.call('ZSCORE', KEYS[2], ARGV[1])
if not waiting then redis.call('HSET', KEYS[1], 'turn', redis.call('INCR', KEYS[3])) end
local demotes = ARGV[4] == 'routine' and waiting
if not demotes then redis.call('HSET', KEYS[1], 'priority', ARGV[4]) end
redis.call('HSET', KEYS[1], 'notice', ARGV[3], 'dueAt', ARGV[5], 'kind', ARGV[9], 'brief', ARGV[10])
if ARGV[11] == 'ends' then
  redis.call('HDEL', KEYS[1], 'pageFor')
  redis.call('SREM', KEYS[5], ARGV[1])
elseif ARGV[11] == 'begins' then
  redis.call('HSET', KEYS[1], 'pageFor', ARGV[12])
  local receipt = redis.call('HGET', KEYS[1], 'receipt')
  if not (receipt and cjson.decode(receipt).ts) then redis.call('SADD', KEYS[5], ARGV[1]) end
end
redis.call('ZREM', KEYS[4], ARGV[1])
redis.call('HINCRBY', KEYS[1], 'revision', 1)
redis.call('PEXPIRE', KEYS[1], ARGV[6])
redis.call('ZADD', KEYS[2], ARGV[5], ARGV[1])
if ARGV[5] == '0' then redis.call('PUBLISH', ARGV[7], '') end`;

export const DUE = `
local rows = {}
for index, key in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], 0, ARGV[1])) do
  rows[index] = { key, redis.call('HMGET', ARGV[2] .. key, unpack(ARGV, 3)) }
end
return rows`;

export const TURN_PAGE = `
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
redis.call('HSET', KEYS[1], 'page', ARGV[2], 'pageUrl', ARGV[3], 'priority', 'answer')
redis.call('HINCRBY', KEYS[1], 'revision', 1)
redis.call('ZADD', KEYS[2], 0, ARGV[1])
redis.call('PUBLISH', ARGV[4], '')
return 1`;

// A message that changed while it was being sent stays pending, behind those that have waited.
// When one that had failed gets through, the others of its channel are due at once, and so keep their order.
export const SETTLE = `
local revision = redis.call('HGET', KEYS[1], 'revision')
if revision and ARGV[3] ~= '' then redis.call('HSET', KEYS[1], 'receipt', ARGV[3]) end
if ARGV[3] ~= '' and redis.call('HDEL', KEYS[1], 'failure') == 1 then
  for _, key in ipairs(redis.call('SMEMBERS', KEYS[6])) do redis.call('ZADD', KEYS[2], 'XX', 0, key) end
  redis.call('DEL', KEYS[6])
end
if not revision or ARGV[3] ~= '' then redis.call('SREM', KEYS[5], ARGV[1]) end
if not revision or revision == ARGV[2] then redis.call('ZREM', KEYS[2], ARGV[1])
else return redis.call('HSET', KEYS[1], 'turn', redis.call('INCR', KEYS[3])) end
if redis.call('HGET', KEYS[1], 'brief') ~= 'true' then return end
redis.call('PEXPIRE', KEYS[1], ${BRIEF_MS})
redis.call('ZADD', KEYS[4], redis.call('INCR', KEYS[3]), ARGV[1])
if redis.call('ZCARD', KEYS[4]) <= ${MAX_BRIEF} then return end
local oldest = redis.call('ZPOPMIN', KEYS[4])[1]
if not redis.call('ZSCORE', KEYS[2], oldest) then redis.call('DEL', ARGV[4] .. oldest) end`;

// The head of its thread is due again no later than it is, even if that had been given up.
export const DEFER = `
local revision = redis.call('HGET', KEYS[1], 'revision')
if not revision then return end
redis.call('HSET', KEYS[1], 'failure', ARGV[3], 'turn', redis.call('INCR', KEYS[3]))
if revision == ARGV[2] then redis.call('ZADD', KEYS[2], ARGV[4], ARGV[1]) end
if ARGV[5] ~= '' then redis.call('ZADD', KEYS[2], 'LT', ARGV[4], ARGV[5]) end
redis.call('SADD', KEYS[4], ARGV[1])
redis.call('PEXPIRE', KEYS[4], ARGV[6])`;
