import type { Redis } from 'ioredis';
import type { Notice } from '../notice.js';
import type { Address } from '../thread.js';
import { DEFER, DUE, PUT, SETTLE, TURN_PAGE } from './outbox-scripts.js';
import { keyOf, RETENTION_MS, type Writer } from './redis.js';

export { MAX_BRIEF } from './outbox-scripts.js';

/** In order of delivery. */
export const PRIORITIES = ['urgent', 'answer', 'routine'] as const;
export type Priority = (typeof PRIORITIES)[number];

export const OUTBOX_CHANNEL = keyOf('outbox', 'wake');
const PENDING = keyOf('outbox', 'pending');
const ORDER = keyOf('outbox', 'order');
const BRIEF = keyOf('outbox', 'brief');
const OWED = keyOf('outbox', 'owed');
const HOLDS = keyOf('outbox', 'holds');
const ENVELOPE_FIELDS = ['address', 'priority', 'kind', 'order', 'turn', 'receipt', 'failure'];

/** How a message reached Slack. One sent without a `ts` cannot be edited or threaded under. */
export interface Receipt {
  ts?: string;
  /** Slack's reason for refusing the post, when the message went by `response_url` instead. */
  refusedWith?: string;
  kind: Notice['kind'];
  page: number;
  /** Of what was last sent, so that an edit that changes nothing costs no call. */
  digest: string;
}

/** Why the latest tries at a message have failed. */
export interface Failure {
  /** Slack's error code. */
  code: string;
  since: number;
  tries: number;
}

export interface Envelope {
  key: string;
  address: Address;
  priority: Priority;
  kind: Notice['kind'];
  /** Of its first writing, which is its place in a thread. */
  order: number;
  /** Of its last joining the queue, so that a card that keeps changing cannot starve the others. */
  turn: number;
  receipt: Receipt | null;
  failure?: Failure;
}

export interface Letter extends Envelope {
  notice: Notice;
  revision: string;
  dueAt: number;
  brief: boolean;
  page: number;
  /** The sealed `response_url` of the click that turned the page. */
  pageUrl: string | undefined;
  /** The cluster that it wakes somebody for, until that is resolved. */
  pageFor: string | undefined;
}

export interface Posting {
  priority?: Priority;
  afterMs?: number;
  page?: number;
  brief?: boolean;
  /**
   * Marks a page, which is owed until Slack takes it. `cluster` may be `group:NAME`. A later `put` without it
   * changes nothing, and `false` says that the page is resolved.
   */
  owed?: { cluster: string } | false;
}

/**
 * Holds what each Slack message should say now. The first delivery of a key posts and later ones edit,
 * so any number of changes cost one call, and writing a message twice is harmless.
 */
export class Outbox {
  constructor(private readonly redis: Redis) {}

  /**
   * A message keeps its first address. One with `afterMs` is sent only if nothing replaces it by then.
   * A `brief` one will not be edited or replied to later, so once sent it is kept only for turning its pages.
   */
  async put(
    key: string,
    address: Address,
    notice: Notice,
    { priority = 'answer', afterMs = 0, page = 0, brief = false, owed }: Posting = {},
    writer: Writer = this.redis,
  ): Promise<void> {
    // A cluster can be watched for the pager alone, with no channel.
    if (!address.channel) return;
    const keys = [messageKey(key), PENDING, ORDER, BRIEF, OWED];
    const dueAt = afterMs && Date.now() + afterMs;
    const content = [JSON.stringify(address), JSON.stringify(notice), priority, dueAt];
    await writer.eval(
      PUT,
      keys.length,
      ...keys,
      key,
      ...content,
      RETENTION_MS,
      OUTBOX_CHANNEL,
      page,
      notice.kind,
      String(brief),
      ...(owed ? ['begins', owed.cluster] : [owed === false ? 'ends' : 'stays']),
    );
  }

  /** For a message that is in Slack and that Redis has lost, so that the next `put` edits it. */
  async restore(key: string, address: Address, receipt: Receipt, writer: Writer = this.redis): Promise<void> {
    const fields = { version: 1, page: 0, order: 0, kind: receipt.kind, address: JSON.stringify(address) };
    await Promise.all([
      writer.hset(messageKey(key), { ...fields, receipt: JSON.stringify(receipt) }),
      writer.pexpire(messageKey(key), RETENTION_MS),
    ]);
  }

  async turnPage(key: string, page: number, sealedUrl: string): Promise<void> {
    await this.redis.eval(TURN_PAGE, 2, messageKey(key), PENDING, key, page, sealedUrl, OUTBOX_CHANNEL);
  }

  /** What is due, most urgent first and then longest waiting first. */
  async due(): Promise<Envelope[]> {
    const rows = await this.redis.eval(DUE, 1, PENDING, Date.now(), messageKey(''), ...ENVELOPE_FIELDS);
    const envelopes = await Promise.all(
      (rows as [string, (string | null)[]][]).map(
        async ([key, values]) =>
          envelopeOf(key, named(values)) ?? (await this.settle({ key, revision: '' }, null)) ?? [],
      ),
    );
    return envelopes
      .flat()
      .sort((a, b) => PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority) || a.turn - b.turn);
  }

  /** The keys of the pages that Slack has not taken yet. */
  owed(): Promise<string[]> {
    return this.redis.smembers(OWED);
  }

  async envelope(key: string): Promise<Envelope | null> {
    return envelopeOf(key, named(await this.redis.hmget(messageKey(key), ...ENVELOPE_FIELDS)));
  }

  async read(key: string): Promise<Letter | null> {
    const fields = await this.redis.hgetall(messageKey(key));
    const envelope = envelopeOf(key, fields);
    if (!envelope || !fields.notice) return null;
    return {
      ...envelope,
      notice: JSON.parse(fields.notice) as Notice,
      revision: fields.revision ?? '',
      dueAt: Number(fields.dueAt),
      brief: fields.brief === 'true',
      page: Number(fields.page ?? 0),
      pageUrl: fields.pageUrl,
      pageFor: fields.pageFor,
    };
  }

  async settle(
    { key, revision, address }: Pick<Letter, 'key' | 'revision'> & { address?: Address },
    receipt: Receipt | null,
  ): Promise<undefined> {
    await this.redis.eval(
      SETTLE,
      6,
      messageKey(key),
      PENDING,
      ORDER,
      BRIEF,
      OWED,
      deferredKey(address?.channel ?? ''),
      key,
      revision,
      receipt ? JSON.stringify(receipt) : '',
      messageKey(''),
    );
  }

  /** Leaves a message undelivered, and out of the others' way until `untilMs`. `behind` is the root that it waits for. */
  async defer(
    { key, revision, address }: Letter,
    failure: Failure,
    untilMs: number,
    behind = '',
  ): Promise<void> {
    const keys = [messageKey(key), PENDING, ORDER, deferredKey(address.channel)];
    await this.redis.eval(
      DEFER,
      keys.length,
      ...keys,
      key,
      revision,
      JSON.stringify(failure),
      untilMs,
      behind,
      RETENTION_MS,
    );
  }

  /** Slack's `Retry-After` is kept here, so that it outlives the bot that was told. */
  async hold(limit: string, untilMs: number): Promise<void> {
    await Promise.all([
      this.redis.zremrangebyscore(HOLDS, 0, Date.now()),
      this.redis.zadd(HOLDS, untilMs, limit),
    ]);
  }

  async holds(): Promise<Set<string>> {
    return new Set(await this.redis.zrangebyscore(HOLDS, `(${Date.now()}`, '+inf'));
  }
}

function messageKey(key: string): string {
  return keyOf('message', key);
}

function deferredKey(channel: string): string {
  return keyOf('outbox', 'deferred', channel);
}

function named(values: (string | null)[]): Record<string, string | null | undefined> {
  return Object.fromEntries(ENVELOPE_FIELDS.map((name, index) => [name, values[index]]));
}

function envelopeOf(key: string, fields: Record<string, string | null | undefined>): Envelope | null {
  if (!fields.address) return null;
  const address = JSON.parse(fields.address) as Address;
  const receipt = JSON.parse(fields.receipt ?? 'null') as Receipt | null;
  // Version 0.1 gave a receipt even to a refused message that had no other way to go.
  const refused = !address.private && !address.sealedResponseUrl && receipt?.refusedWith;
  const failure = fields.failure
    ? (JSON.parse(fields.failure) as Failure)
    : refused && { code: refused, since: Date.now(), tries: 0 };
  return {
    key,
    address,
    priority: fields.priority as Priority,
    kind: fields.kind as Notice['kind'],
    order: Number(fields.order),
    turn: Number(fields.turn ?? fields.order),
    receipt: refused ? null : receipt,
    ...(failure && { failure }),
  };
}
