import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type HostPort, parseUrl } from '../../../core/address.js';
import type { Route } from '../../../core/observation/etcd.js';

/** A way to open a byte stream to one port of a member. */
export interface Path {
  route: Route;
  /** The member's own URL, whose host its certificate must hold. */
  endpoint: string;
  /** The pod that a tunnel leads to. */
  pod?: string;
  /**
   * Aborting gives up the attempt, and later ends the stream. A tunnel tells `onStall` while it is itself
   * silent, and with null when it no longer is, so that a timeout is not blamed on the member.
   */
  dial: (signal: AbortSignal, onStall?: (why: Error | null) => void) => Promise<Duplex>;
}

export function directPath(endpoint: string): Path {
  return { route: 'direct', endpoint, dial: (signal) => dialTcp(addressOf(endpoint), signal) };
}

export function addressOf(url: string): HostPort {
  const address = parseUrl(url);
  if (!address) throw new Error(`${url} is not an http or https address`);
  return address;
}

export function connectTcp({ host, port }: Pick<HostPort, 'host' | 'port'>, signal?: AbortSignal): Socket {
  return connect({ host, port, signal, noDelay: true, keepAlive: true, keepAliveInitialDelay: 15_000 });
}

export async function dialTcp(address: HostPort, signal: AbortSignal): Promise<Socket> {
  const socket = connectTcp(address, signal);
  await once(socket, 'connect');
  return socket;
}
