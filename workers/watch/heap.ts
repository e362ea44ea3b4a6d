import { setFlagsFromString } from 'node:v8';

const LARGE_FLEET = 1000;

/**
 * Where memory is plentiful, V8 lets a heap grow to four times what is in use before it collects. A small heap needs
 * more room than a large one: held to a quarter, it is collected so often that a backup takes twice as long.
 */
export function fitHeapTo(targets: number): void {
  setFlagsFromString(`--heap-growing-percent=${targets < LARGE_FLEET ? 100 : 25}`);
  // The first pass keeps much of what it makes, and would teach V8 to put later passes' garbage in the old space.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
