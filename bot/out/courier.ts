import { quietWarning } from '../../core/log.js';
import { pageRefusals } from '../../core/metrics.js';
import { repeat, type Repeating } from '../../core/repeat.js';
import type { Lease } from '../../core/store/lease.js';
import { type Letter, OUTBOX_CHANNEL, type Receipt } from '../../core/store/outbox.js';
import type { Context } from '../context.js';
import { refusalOf, retryAfterMs, slackCodeOf } from '../slack/errors.js';
import { deliver } from './deliver.js';
import { type Delivery, lineUp } from './line-up.js';
import { Pace } from './pace.js';
import { nextTry } from './retry.js';

const POLL_MS = 250;
const LEASE_MS = 3000;
const RETRY_MS = 1000;
const MAX_IN_FLIGHT = 16;

/** Empties the outbox. One bot at a time does, so that a thread keeps its order and Slack's limits are shared. */
export class Courier {
  readonly #loop: Repeating;
  readonly #warn: (error: unknown) => void;
  /** Deliveries under way, by thread. */
  readonly #inFlight = new Map<string, Promise<void>>();
  /** Receipts that Redis has not taken yet. Forgetting one would post its message again. */
  readonly #unsettled = new Map<string, Receipt>();
  readonly #pace = new Pace();
  #lease: Lease | null = null;

  constructor(private readonly context: Context) {
    this.#warn = quietWarning(context.log, 'messages are waiting in the outbox');
    pageRefusals.inc({ by: 'slack' }, 0);
    this.#loop = repeat(POLL_MS, () => this.#pass(), this.#warn);
    const subscriber = context.store.connectPatiently().on('message', this.#loop.wake);
    subscriber.subscribe(OUTBOX_CHANNEL).catch(this.#warn);
  }

  async stop(): Promise<void> {
    await this.#loop.stop();
    await Promise.all(this.#inFlight.values());
    await this.#lease?.release();
  }

  async #pass(): Promise<void> {
    const { outbox } = this.context.store;
    const [leading, due, holds] = await Promise.all([this.#leads(), outbox.due(), outbox.holds()]);
    if (!leading) return;
    for (const delivery of lineUp(due)) {
      if (this.#inFlight.size >= MAX_IN_FLIGHT) return;
      const { thread, limit } = delivery;
      if (!this.#inFlight.has(thread) && !holds.has(limit) && this.#pace.allows(delivery))
        this.#start(delivery);
    }
  }

  #start(delivery: Delivery): void {
    const { key, thread, limit } = delivery;
    const finish = this.#pace.begin(delivery);
    let called = false;
    const sending = this.#send(key, () => (called = true))
      .catch(async (error: unknown) => {
        this.#warn(error);
        await this.context.store.outbox.hold(limit, Date.now() + (retryAfterMs(error) ?? RETRY_MS));
        return false;
      })
      .catch(() => false)
      .then((moved) => {
        finish(called);
        this.#inFlight.delete(thread);
        if (moved) this.#loop.wake();
      });
    this.#inFlight.set(thread, sending);
  }

  /** False when the letter has to wait. */
  async #send(key: string, onCalled: () => void): Promise<boolean> {
    const { outbox, conversations } = this.context.store;
    const stored = await outbox.read(key);
    if (!stored || stored.dueAt > Date.now()) return false;
    const letter = { ...stored, receipt: this.#unsettled.get(key) ?? stored.receipt };
    const { address, notice } = letter;
    const parent = address.parentKey ? await outbox.envelope(address.parentKey) : null;
    if (parent && !parent.receipt) {
      if (parent.failure) await this.#defer(letter, parent.failure.code, parent.key);
      return Boolean(parent.failure);
    }

    const receipt = await deliver(this.context, letter, parent?.receipt ?? null).catch((error: unknown) =>
      this.#failed(letter, error),
    );
    if (receipt !== letter.receipt || !receipt) onCalled();
    if (!receipt) return true;
    this.#unsettled.set(key, receipt);
    const thread = address.threadTs ?? receipt.ts;
    const cluster =
      !parent && ('report' in notice ? notice.report.cluster : 'cluster' in notice && notice.cluster);
    await Promise.all([
      thread && cluster && conversations.bindThread(address.channel, thread, cluster, letter.brief),
      outbox.settle(letter, receipt),
    ]);
    this.#unsettled.delete(key);
    return true;
  }

  /** Sets the letter aside if the fault may be its own or its channel's. Any other error holds up its whole limit. */
  async #failed(letter: Letter, error: unknown): Promise<null> {
    const code = slackCodeOf(error);
    // A post that fails for a moment keeps its place in its thread. An edit has none, and all edits share a limit.
    const setAside = refusalOf(error) ?? letter.receipt?.ts;
    if (!code || !setAside) throw error;
    if (letter.failure?.code !== code)
      this.context.log.error(
        { error, channel: letter.address.channel, kind: letter.kind },
        'Slack refused a message',
      );
    await this.#defer(letter, code);
    return null;
  }

  async #defer(letter: Letter, code: string, behind?: string): Promise<void> {
    const { outbox } = this.context.store;
    if (letter.pageFor && !letter.receipt) pageRefusals.inc({ by: 'slack' });
    const next = nextTry(letter, code, Date.now());
    await (next ? outbox.defer(letter, next.failure, next.at, behind) : outbox.settle(letter, null));
  }

  async #leads(): Promise<boolean> {
    if (await this.#lease?.isHeld()) return true;
    await this.#lease?.release();
    this.#lease = null;
    this.#lease = await this.context.store.leases.acquire('courier', LEASE_MS);
    return this.#lease !== null;
  }
}
