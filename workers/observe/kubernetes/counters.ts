import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { keptFor } from '../../../core/cache.js';
import { HOUR_MS } from '../../../core/duration.js';
import type { ApiCounters } from '../../../core/observation/api.js';
import type { KubeClient } from './client.js';
import { KubeError } from './error.js';

const REQUESTS = 'apiserver_request_total';
const REJECTED = 'apiserver_flowcontrol_rejected_requests_total';
const WEBHOOK_REJECTIONS = 'apiserver_admission_webhook_rejection_count';
const WEBHOOK_CALLS = 'apiserver_admission_webhook_request_total';
const WEBHOOK_FAILED_OPEN = 'apiserver_admission_webhook_fail_open_count';
const START = 'process_start_time_seconds';
const SERIES = [REQUESTS, REJECTED, WEBHOOK_REJECTIONS, WEBHOOK_CALLS, WEBHOOK_FAILED_OPEN, START];
const WANTED = new RegExp(`^(?:${SERIES.join('|')})[{ ].*$`, 'gm');

const LEAST_APART_MS = 1000;
/** A reading replaces the one before it as the baseline at this age, so that two looks in a row see the same. */
const SETTLED_MS = 20_000;
/** What grew over a longer span may have ended long ago. */
const LATELY_MS = 120_000;
const KEPT_MS = HOUR_MS;

type Counts = Record<string, number>;

interface Reading extends Required<Omit<ApiCounters, 'node' | 'overMs'>> {
  /** When the process started, which tells it from the others. As a piece of the reply, it would keep all of that in memory. */
  process: number;
  at: number;
}

/** An API server, and its node if it is asked at its own address. */
export interface Counted {
  client: KubeClient;
  node: string | null;
}

/** Takes the API servers' counters in pairs, since only their growth says anything of now. */
export class Counters {
  /** For each process, oldest first. */
  readonly #readings = new LRUCache<string, Reading[]>(keptFor(KEPT_MS));
  readonly #rejecting = new LRUCache<string, true>(keptFor(LATELY_MS));

  /** Whether the target's API servers were found to have refused requests, and so deserve a look on every pass. */
  isRejecting(target: string): boolean {
    return this.#rejecting.get(target) === true;
  }

  /** Without an earlier reading, `twice` takes a second one. Otherwise the answer is null. */
  async read(
    target: string,
    server: Counted,
    twice: boolean,
    timeoutMs: number,
  ): Promise<ApiCounters | null> {
    const first = await this.#grown(target, server, timeoutMs);
    if (first && first.overMs >= LEAST_APART_MS && (first.overMs <= LATELY_MS || !hasRejections(first)))
      return first;
    if (!first && !twice) return null;
    await sleep(LEAST_APART_MS);
    const second = await this.#grown(target, server, timeoutMs);
    if (second && second.overMs <= LATELY_MS) return second;
    throw new KubeError('other', 'two readings came from different API server processes');
  }

  async #grown(target: string, { client, node }: Counted, timeoutMs: number): Promise<ApiCounters | null> {
    const latest = readingFrom(await client.lines('/metrics', WANTED, timeoutMs));
    const key = `${target} ${node ?? ''} ${latest.process}`;
    const kept = this.#readings.get(key) ?? [];
    const recent = kept.filter(({ at }) => latest.at - at <= LATELY_MS);
    const baseline = recent.findLast(({ at }) => latest.at - at >= SETTLED_MS) ?? recent[0] ?? kept.at(-1);
    const newest = recent.at(-1);
    const renew = !newest || latest.at - newest.at >= SETTLED_MS;
    this.#readings.set(key, renew ? [...recent.slice(-1), latest] : recent);
    if (!baseline || latest.requests < baseline.requests) return null;
    const grown = {
      node,
      overMs: latest.at - baseline.at,
      requests: latest.requests - baseline.requests,
      rejected: growth(baseline.rejected, latest.rejected),
      webhookErrors: growth(baseline.webhookErrors, latest.webhookErrors),
      webhookCalls: growth(baseline.webhookCalls, latest.webhookCalls),
      webhookFailedOpen: growth(baseline.webhookFailedOpen, latest.webhookFailedOpen),
    };
    if (hasRejections(grown)) this.#rejecting.set(target, true);
    return grown;
  }
}

function readingFrom(text: string): Reading {
  const reading: Reading = {
    process: 0,
    at: Date.now(),
    requests: 0,
    rejected: {},
    webhookErrors: {},
    webhookCalls: {},
    webhookFailedOpen: {},
  };
  function add(counts: Counts, label: string, labels: string, value: number): void {
    const key = new RegExp(`[{,]${label}="([^"]*)"`).exec(labels)?.[1];
    if (key) counts[key] = (counts[key] ?? 0) + value;
  }

  for (const [, name, labels = '', written = ''] of text.matchAll(/^(\w+)(\{.*\})? ([\d.e+]+)$/gm)) {
    const value = Number(written) || 0;
    if (name === START) reading.process = value;
    else if (name === REQUESTS) reading.requests += value;
    else if (name === REJECTED) add(reading.rejected, 'priority_level', labels, value);
    else if (name === WEBHOOK_CALLS) add(reading.webhookCalls, 'name', labels, value);
    else if (name === WEBHOOK_FAILED_OPEN) add(reading.webhookFailedOpen, 'name', labels, value);
    else if (labels.includes('error_type="calling_webhook_error"'))
      add(reading.webhookErrors, 'name', labels, value);
  }
  if (!reading.process || reading.requests === 0)
    throw new KubeError('other', "/metrics does not hold an API server's counters");
  return reading;
}

function growth(before: Counts, after: Counts): Counts {
  const changes = Object.entries(after).map(([key, count]) => [key, count - (before[key] ?? 0)] as const);
  return Object.fromEntries(changes.filter(([, change]) => change > 0));
}

function hasRejections({ rejected, webhookErrors }: ApiCounters): boolean {
  return Object.keys({ ...rejected, ...webhookErrors }).length > 0;
}
