import type { Redis } from 'ioredis';
import { DAY_MS } from '../duration.js';
import { MAX_BRIEF } from './outbox.js';
import { keyOf, RETENTION_MS } from './redis.js';

const BIND = `
local isNew = redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2], 'NX')
if ARGV[3] == 'false' then return redis.call('ZREM', KEYS[2], KEYS[1]) end
if not isNew then return end
redis.call('ZADD', KEYS[2], ARGV[5], KEYS[1])
if redis.call('ZCARD', KEYS[2]) > tonumber(ARGV[4]) then redis.call('DEL', redis.call('ZPOPMIN', KEYS[2])[1]) end`;

const COUNT = `
local count = redis.call('INCR', KEYS[1])
if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
return { count, redis.call('PTTL', KEYS[1]) }`;

const DRAFT_MS = DAY_MS;

/** What the bot remembers of Slack, so that it needs no scope to read history. */
export class Conversations {
  constructor(private readonly redis: Redis) {}

  /** A thread stays with the first cluster that was discussed in it. Of `brief` ones, only the latest are kept. */
  async bindThread(channel: string, ts: string, cluster: string, brief = false): Promise<void> {
    const keys = [keyOf('thread', 'v1', channel, ts), keyOf('thread', 'brief')];
    await this.redis.eval(BIND, 2, ...keys, cluster, RETENTION_MS, String(brief), MAX_BRIEF, Date.now());
  }

  clusterOfThread(channel: string, ts: string): Promise<string | null> {
    return this.redis.get(keyOf('thread', 'v1', channel, ts));
  }

  /** A person's commands, this one included, in a window that began with the first of them. */
  async countCommand(user: string, windowMs: number): Promise<{ count: number; leftMs: number }> {
    const [count, leftMs] = (await this.redis.eval(COUNT, 1, keyOf('commands', user), windowMs)) as [
      number,
      number,
    ];
    return { count, leftMs };
  }

  /** False when this message last held the same command, as after an edit that only changed its wording. */
  async isNewCommand(channel: string, ts: string, digest: string): Promise<boolean> {
    return (
      (await this.redis.set(keyOf('mention', channel, ts), digest, 'PX', RETENTION_MS, 'GET')) !== digest
    );
  }

  /** A note, already redacted, that waits for its author to pick a cluster. */
  async keepDraft(id: string, text: string): Promise<void> {
    await this.redis.set(keyOf('draft', id), text, 'PX', DRAFT_MS);
  }

  takeDraft(id: string): Promise<string | null> {
    return this.redis.getdel(keyOf('draft', id));
  }

  /** True for the first caller within `forMs`. Slack delivers an event again when it doubts the first time. */
  async firstTime(what: string, forMs: number): Promise<boolean> {
    return (await this.redis.set(keyOf('seen', what), '1', 'PX', forMs, 'NX')) !== null;
  }
}
