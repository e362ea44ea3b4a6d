import type { ConnectionOptions } from 'node:tls';
import { type ChainableCommander, Cluster, type ClusterOptions, Redis, type RedisOptions } from 'ioredis';
import { DAY_MS } from '../duration.js';
import { type Log, quietWarning } from '../log.js';

/** The braces put every key in one Redis Cluster slot, so a script may touch several. */
export const PREFIX = '{quorate}';
export const RETENTION_MS = 30 * DAY_MS;

const TIMEOUT_MS = 2000;
const SLOTS_REFRESH_MS = 2000;

export function keyOf(...parts: string[]): string {
  return [PREFIX, ...parts].join(':');
}

/** Where a write goes: to Redis now, or into a transaction. A write that takes one must not wait for a reply. */
export type Writer = Redis | ChainableCommander;

export interface RedisLogin {
  username?: string;
  password?: string;
}

type Addresses = { host: string; port: number }[];

/** Holds passwords, so it is never logged. */
export type RedisAccess = { login?: RedisLogin; tls?: ConnectionOptions } & (
  { url: string } | { sentinels: Addresses; name: string; sentinelLogin?: RedisLogin } | { nodes: Addresses }
);

type Manner = 'prompt' | 'patient';

const MANNERS = {
  /** Fails at once while Redis is away, and never sends a command twice. */
  prompt: {
    node: {
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      commandTimeout: TIMEOUT_MS,
    },
    // A redirection is still followed: the node that gives one has not run the command.
    cluster: { enableOfflineQueue: false, retryDelayOnFailover: 0, retryDelayOnClusterDown: 0 },
  },
  /** For BullMQ's workers and for subscriptions, whose job is to wait. */
  patient: { node: { maxRetriesPerRequest: null }, cluster: {} },
} satisfies Record<Manner, { node: RedisOptions; cluster: ClusterOptions }>;

/** Sends the commands of one tick in one write. Unlike ioredis' own pipelining, it keeps a transaction in its place. */
class CorkedRedis extends Redis {
  override sendCommand(...command: Parameters<Redis['sendCommand']>): unknown {
    const stream = this.stream as Redis['stream'] | undefined;
    if (stream?.writableCorked === 0) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    return super.sendCommand(...command);
  }
}

/** Redis may be well: a busy process can come to a command's timer before it comes to the reply. */
export function isTimeout(error: unknown): boolean {
  return error instanceof Error && error.message === 'Command timed out';
}

export function connectRedis(access: RedisAccess, manner: Manner, log: Log): Redis {
  return dialRedis(access, manner).on('error', quietWarning(log, 'Redis is unreachable'));
}

/** The caller must listen for `error`. */
export function dialRedis(access: RedisAccess, manner: Manner): Redis {
  const { login, tls } = access;
  const node = {
    ...MANNERS[manner].node,
    ...login,
    tls,
    connectTimeout: TIMEOUT_MS,
    disableClientInfo: true,
  };
  if ('nodes' in access) return dialCluster(access.nodes, node, MANNERS[manner].cluster);

  const options = { ...node, retryStrategy: backOff, reconnectOnError: wasDemoted };
  if ('url' in access) return new CorkedRedis(access.url, options);
  return new CorkedRedis({
    ...options,
    name: access.name,
    sentinels: access.sentinels,
    sentinelUsername: access.sentinelLogin?.username,
    sentinelPassword: access.sentinelLogin?.password,
    sentinelTLS: tls,
    enableTLSForSentinelMode: Boolean(tls),
    sentinelRetryStrategy: backOff,
    sentinelReconnectStrategy: backOff,
    sentinelCommandTimeout: TIMEOUT_MS,
    // A primary that hangs closes no socket, so only the Sentinels can say that it was replaced.
    failoverDetector: true,
  });
}

function dialCluster(nodes: Addresses, node: RedisOptions, options: ClusterOptions): Redis {
  const cluster = new Cluster(nodes, {
    ...options,
    // A node connects on first use, and that one command has to wait for it.
    redisOptions: { ...node, enableOfflineQueue: true } as RedisOptions,
    clusterRetryStrategy: backOff,
    slotsRefreshInterval: SLOTS_REFRESH_MS,
    slotsRefreshTimeout: TIMEOUT_MS,
    // Names stay names, since those are what certificates hold.
    dnsLookup: (name, found) => found(null, name),
  });
  // With every key in one slot, a cluster takes the same commands as a single server.
  return cluster as unknown as Redis;
}

function backOff(attempt: number): number {
  return Math.min(attempt * 100, 1000);
}

/** The command still fails. The next one goes to wherever the primary is now. */
function wasDemoted({ message }: Error): boolean {
  return message.startsWith('READONLY');
}

/** Asks for a key, because in a cluster any node would answer a ping. */
export async function touch(redis: Redis): Promise<void> {
  await redis.exists(keyOf('ping'));
}
