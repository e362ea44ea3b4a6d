import { once } from 'node:events';
import { type ClientHttp2Session, connect as connectHttp2 } from 'node:http2';
import type { Duplex } from 'node:stream';
import { connect as connectTls, type TLSSocket } from 'node:tls';
import { codeOf } from '../../../core/errors.js';
import { presentedAt } from './certificates.js';
import { type Credentials, identityCheck, serverNameFor } from './credentials.js';
import { EtcdError, UNANSWERED } from './failure.js';
import { addressOf, type Path } from './path.js';

const HANG_UPS: unknown[] = ['ECONNRESET', 'EPIPE'];
const TLS_CHECK_MS = 2000;

/** HTTP/2 to one member over `raw`, once the member has spoken. Destroying `raw` ends it at any stage. */
export async function openSession(
  raw: Duplex,
  path: Path,
  credentials: Credentials,
): Promise<ClientHttp2Session> {
  raw.on('error', ignore);
  if (addressOf(path.endpoint).secure) return greet(raw, await handshake(raw, path, credentials), path);
  try {
    return await greet(raw, raw, path);
  } catch (error) {
    // Quorate itself gave up, so there is nothing to find out.
    if (codeOf(error) === 'ABORT_ERR') throw error;
    // A TLS port hangs up on plain text just as a proxy with no backend does, but it has a certificate.
    const endpoint = path.endpoint.replace(/^http:/, 'https:');
    throw (await presentedAt({ ...path, endpoint }, TLS_CHECK_MS).catch(() => null))
      ? new EtcdError('tls', `${UNANSWERED}, as a TLS port does when asked over http`)
      : new EtcdError('refused', UNANSWERED);
  }
}

export async function handshake(raw: Duplex, path: Path, credentials: Credentials): Promise<TLSSocket> {
  const socket = connectTls({
    socket: raw,
    secureContext: credentials.tls,
    servername: serverNameFor(addressOf(path.endpoint).host),
    checkServerIdentity: identityCheck(path),
    rejectUnauthorized: true,
    ALPNProtocols: ['h2'],
  }).on('error', ignore);
  // The first key is derived from the server's first reply.
  let replied = false;
  socket.once('keylog', () => (replied = true));
  await once(socket, 'secureConnect').catch((error: unknown) => {
    if (!HANG_UPS.includes(codeOf(error))) throw error;
    // Node's message for a hang-up names TLS, though no alert was sent.
    throw replied
      ? new EtcdError('other', 'it closed the connection during the handshake')
      : new EtcdError('refused', UNANSWERED);
  });
  return socket;
}

function greet(raw: Duplex, socket: Duplex, path: Path): Promise<ClientHttp2Session> {
  return new Promise((resolve, reject) => {
    const session = connectHttp2(path.endpoint, {
      createConnection: () => socket,
      settings: { enablePush: false },
      // A table of past headers would fill with every call's timeout, for each member of a fleet.
      maxDeflateDynamicTableSize: 0,
    });
    // TLS 1.3 refuses a client certificate only after the handshake, so the first frame is the proof.
    session.once('remoteSettings', () => resolve(session));
    // A session reports an error only once its socket has closed, which a failed TLS socket does not do unasked.
    function fail(error: Error): void {
      reject(error);
      raw.destroy();
    }
    function hangUp(): void {
      reject(new Error(UNANSWERED));
    }
    for (const source of [socket, session]) source.on('error', fail).on('close', hangUp);
  });
}

/** Not made for each socket, where it would keep all that its handshake used. */
function ignore(): void {}
