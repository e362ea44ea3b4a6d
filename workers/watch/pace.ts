import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

/** Enough to keep a core busy where the clusters are near. */
const ALWAYS_AT_ONCE = 8;
/** About the processor time of one look. */
const IDLE_MS_A_LOOK = 10;
const POLL_MS = 2;

/**
 * Keeps the work of scheduled looks from piling up in the event loop, where a person's command would queue behind it
 * at every turn. Beyond a few, a look starts only once the loop has idled for as long as the look will use it.
 * So those that wait for a distant or hung cluster still overlap.
 */
export class Pace {
  #running = 0;
  #lastStart = Promise.resolve();

  async run<T>(look: () => Promise<T>): Promise<T> {
    await (this.#lastStart = this.#lastStart.then(() => this.#room()));
    try {
      return await look();
    } finally {
      this.#running--;
    }
  }

  async #room(): Promise<void> {
    const enough = performance.nodeTiming.idleTime + IDLE_MS_A_LOOK;
    while (this.#running >= ALWAYS_AT_ONCE && performance.nodeTiming.idleTime < enough) await sleep(POLL_MS);
    this.#running++;
  }
}
