import type { Redis } from 'ioredis';
import type { Conditions } from '../observation/conditions.js';
import { keyOf } from './redis.js';

// Uses Redis' clock, so that workers whose clocks disagree cannot inflate an age.
const TRACK = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local gap = tonumber(ARGV[2])
local before = cjson.decode(redis.call('GET', KEYS[1]) or '{"spans":{}}').spans
local spans, ages = {}, {}
for name, holds in pairs(cjson.decode(ARGV[1])) do
  local span = before[name]
  if span and now - span.last > gap then span = nil end
  if holds == true or (holds == 'if-seen' and span) then span = { first = span and span.first or now, last = now } end
  if holds ~= false and span then
    spans[name] = span
    ages[name] = span.last - span.first
  end
end
redis.call('SET', KEYS[1], cjson.encode({ version = 1, spans = spans }), 'PX', gap)
return cjson.encode(ages)`;

export class Ages {
  constructor(private readonly redis: Redis) {}

  /** Records what holds now, and returns each age. An age starts again after `gapMs` in which nobody looked. */
  async track(scope: string, conditions: Conditions, gapMs: number): Promise<Record<string, number>> {
    const key = keyOf('ages', scope);
    // The usual case. With no key to delete, Redis has nothing to write to its disk.
    if (Object.values(conditions).every((holds) => holds === false))
      return this.redis.del(key).then(() => ({}));
    const ages = await this.redis.eval(TRACK, 1, key, JSON.stringify(conditions), Math.ceil(gapMs));
    return { ...(JSON.parse(String(ages)) as Record<string, number>) };
  }
}
