import { X509Certificate } from 'node:crypto';
import { isIP, isIPv4 } from 'node:net';
import { checkServerIdentity, createSecureContext, type PeerCertificate, type SecureContext } from 'node:tls';
import type { EtcdAccess } from '../../../core/config/schema.js';
import { messageOf, UserError } from '../../../core/errors.js';
import { sha256 } from '../../../core/signing.js';
import { readTextFile } from '../../../core/text-file.js';
import { CURVES } from '../curves.js';
import { addressOf, type Path } from './path.js';

export interface Login {
  name: string;
  password: string;
}

export interface Credentials {
  /** Changes when any secret does, so that a rotated certificate gets new connections. */
  fingerprint: string;
  tls: SecureContext;
  login?: Login;
  /** The public halves, as PEM, for their dates. */
  ca?: string;
  cert?: string;
}

const MAX_CONTEXTS = 5000;
const contexts = new Map<string, SecureContext>();

/** Reads the files on every call, so that rotation needs no restart. */
export function loadCredentials(access: Partial<EtcdAccess>): Credentials {
  const { user, passwordEnv } = access;
  const password = passwordEnv && process.env[passwordEnv];
  if (user && !password)
    throw new UserError('config', `The etcd password is missing: ${passwordEnv} is not set.`);
  return credentialsFrom(
    {
      ca: readPem(access.ca, 'CA'),
      cert: readPem(access.cert, 'client certificate'),
      key: readPem(access.key, 'client key'),
    },
    user && password ? { name: user, password } : undefined,
  );
}

export function credentialsFrom(
  pems: { ca?: string; cert?: string; key?: string },
  login?: Login,
): Credentials {
  const fingerprint = sha256(JSON.stringify([pems, login]));
  let tls = contexts.get(fingerprint);
  if (!tls) {
    try {
      tls = createSecureContext({ ...pems, ecdhCurve: CURVES });
    } catch (error) {
      throw new UserError(
        'config',
        `The etcd client certificate and key cannot be used: ${messageOf(error)}`,
      );
    }
    if (contexts.size >= MAX_CONTEXTS) contexts.clear();
    contexts.set(fingerprint, tls);
  }
  return { fingerprint, tls, login, ca: pems.ca, cert: pems.cert };
}

function readPem(path: string | undefined, what: string): string | undefined {
  const text = path && readTextFile(path, `the etcd ${what}`);
  if (path && !text?.includes('-----BEGIN '))
    throw new UserError('config', `The etcd ${what} ${path} is not a PEM file.`);
  return text;
}

/** An IP address may not be sent as a TLS server name, so a placeholder goes in its stead. */
export function serverNameFor(host: string): string {
  return isIP(host) ? 'etcd.invalid' : host;
}

/**
 * Checks the certificate against the member's own address, whatever was dialled to reach it. A tunnel ends
 * on the pod's loopback, so there a certificate for that is as good.
 */
export function identityCheck(
  path: Path,
): (dialled: string, certificate: PeerCertificate) => Error | undefined {
  const { host } = addressOf(path.endpoint);
  const accepted = path.pod ? [host, '127.0.0.1', 'localhost'] : [host];
  return (_dialled, certificate) => {
    if (accepted.some((name) => holds(certificate, name))) return undefined;
    return new Error(
      `its certificate is valid for ${certificate.subjectaltname ?? 'no address'}, not ${host}`,
    );
  };
}

function holds(certificate: PeerCertificate, host: string): boolean {
  // Node escapes a comma within a name. Only an IPv6 address has several spellings, and is worth parsing for.
  if (isIPv4(host)) return certificate.subjectaltname?.split(', ').includes(`IP Address:${host}`) ?? false;
  return isIP(host)
    ? Boolean(new X509Certificate(certificate.raw).checkIP(host))
    : !checkServerIdentity(host, certificate);
}
