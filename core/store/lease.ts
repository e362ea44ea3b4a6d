import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { mainNameOf } from '../config/schema.js';
import { keyOf } from './redis.js';

const POLL_MS = 20;

const RENEW = `if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('PEXPIRE', KEYS[1], ARGV[2]) end return 0`;
const RELEASE = `if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0`;

export interface Lease {
  /** Asks Redis, and renews. False once the lease has lapsed, or while Redis cannot say. */
  confirm: () => Promise<boolean>;
  /** The same without renewing, so Redis need not write to its disk before it answers. */
  isHeld: () => Promise<boolean>;
  release: () => Promise<void>;
}

/** One fix runs at a time in a Kubernetes cluster, whichever of its etcds it is for. */
export function fixLeaseOf(cluster: string): string {
  return `fix:${mainNameOf(cluster)}`;
}

/** Exclusive claims that renew themselves, and lapse when their holder dies. */
export class Leases {
  /** The last in line for each lease. Within a process they queue, so that a crowd does not poll Redis. */
  readonly #lines = new Map<string, Promise<unknown>>();

  constructor(private readonly redis: Redis) {}

  async acquire(name: string, ttlMs: number, purpose = ''): Promise<Lease | null> {
    const { redis } = this;
    const key = keyOf('lease', name);
    const token = `${purpose} ${randomUUID()}`;
    const taken = await redis.set(key, token, 'PX', ttlMs, 'NX').catch((error: unknown) => {
      // A command that timed out may still run, and nobody would hold its lease.
      redis.eval(RELEASE, 1, key, token).catch(() => 0);
      throw error;
    });
    if (!taken) return null;

    async function confirm(): Promise<boolean> {
      return (await redis.eval(RENEW, 1, key, token, ttlMs).catch(() => 0)) === 1;
    }

    const renewal = setInterval(() => void confirm(), ttlMs / 4).unref();
    return {
      confirm,
      isHeld: async () => (await redis.get(key).catch(() => null)) === token,
      release: async () => {
        clearInterval(renewal);
        await redis.eval(RELEASE, 1, key, token).catch(() => 0);
      },
    };
  }

  /** What the lease is held for, or null when it is free. */
  async purposeOf(name: string): Promise<string | null> {
    return (await this.redis.get(keyOf('lease', name)))?.split(' ')[0] ?? null;
  }

  /** Runs `work` unless somebody else is at it. */
  async holding<T>(name: string, ttlMs: number, work: (lease: Lease) => Promise<T>): Promise<T | undefined> {
    const lease = await this.acquire(name, ttlMs);
    return lease ? under(lease, work) : undefined;
  }

  /** Runs `work` once nobody else is at it. */
  async waitingFor<T>(
    name: string,
    ttlMs: number,
    patienceMs: number,
    work: (lease: Lease) => Promise<T>,
  ): Promise<T> {
    const giveUpAt = Date.now() + patienceMs;
    const ahead = this.#lines.get(name)?.catch(() => undefined) ?? Promise.resolve();
    const turn = ahead.then(async () => under(await this.#waitFor(name, ttlMs, giveUpAt), work));
    this.#lines.set(name, turn);
    try {
      return await turn;
    } finally {
      if (this.#lines.get(name) === turn) this.#lines.delete(name);
    }
  }

  async #waitFor(name: string, ttlMs: number, giveUpAt: number): Promise<Lease> {
    do {
      const lease = await this.acquire(name, ttlMs);
      if (lease) return lease;
      await sleep(POLL_MS);
    } while (Date.now() < giveUpAt);
    throw new Error(`another worker has been at ${name} for too long`);
  }
}

async function under<T>(lease: Lease, work: (lease: Lease) => Promise<T>): Promise<T> {
  try {
    return await work(lease);
  } finally {
    await lease.release();
  }
}
