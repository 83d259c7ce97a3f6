import * as asn1 from 'asn1js';
import ipaddr from 'ipaddr.js';
import { generateKeyPairSync, type KeyObject, randomBytes, sign } from 'node:crypto';
import { isAddress } from '../host.ts';

/*
 * X.509 certificates, by RFC 5280. Libraries that build them cost too much for every start and every supervisor:
 * @peculiar/x509 takes 350 ms and 25 MB to load. So a library only encodes, and the fields are listed here.
 */

type Block = asn1.BaseBlock;

const OID = {
  commonName: '2.5.4.3',
  ecdsaWithSha256: '1.2.840.10045.4.3.2',
  subjectKeyId: '2.5.29.14',
  keyUsage: '2.5.29.15',
  subjectAltName: '2.5.29.17',
  basicConstraints: '2.5.29.19',
  nameConstraints: '2.5.29.30',
  authorityKeyId: '2.5.29.35',
  extendedKeyUsage: '2.5.29.37',
  serverAuth: '1.3.6.1.5.5.7.3.1',
};
const TAG = { version: 0, extensions: 3, keyId: 0, permitted: 0, excluded: 1, dnsName: 2, ipAddress: 7 };
const KEY_USAGE = { digitalSignature: 0, keyCertSign: 5 };
const DAY_MS = 86_400_000;

/** One session's certificate authority. It can vouch only for the hosts that it was made for. */
export class Authority {
  readonly certificate: string;
  private readonly keys = newKeys();
  private readonly keyId = randomBytes(20);
  private readonly name = `sandmux session ${this.keyId.toString('hex', 0, 4)}`;

  constructor(patterns: string[]) {
    this.certificate = this.sign(this.name, this.keys.publicKey, [
      extension(
        OID.basicConstraints,
        true,
        sequence(new asn1.Boolean({ value: true }), new asn1.Integer({ value: 0 })),
      ),
      extension(OID.keyUsage, true, bit(KEY_USAGE.keyCertSign)),
      extension(OID.subjectKeyId, false, new asn1.OctetString({ valueHex: this.keyId })),
      extension(OID.nameConstraints, true, nameConstraints([...new Set(patterns)])),
    ]);
  }

  issue(host: string): { key: string; cert: string } {
    const { publicKey, privateKey } = newKeys();
    const cert = this.sign('sandmux broker', publicKey, [
      extension(OID.keyUsage, true, bit(KEY_USAGE.digitalSignature)),
      extension(OID.extendedKeyUsage, false, sequence(oid(OID.serverAuth))),
      extension(OID.authorityKeyId, false, sequence(bytes(TAG.keyId, this.keyId))),
      extension(OID.subjectAltName, false, sequence(isAddress(host) ? address(host) : dnsName(host))),
    ]);
    return { cert, key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString() };
  }

  private sign(subject: string, publicKey: KeyObject, extensions: Block[]): string {
    const algorithm = sequence(oid(OID.ecdsaWithSha256));
    const inDays = (days: number): Block => new asn1.UTCTime({ valueDate: new Date(Date.now() + days * DAY_MS) });
    const content = sequence(
      tagged(TAG.version, new asn1.Integer({ value: 2 })),
      // A serial number must be positive, with no zero in front.
      new asn1.Integer({ valueHex: Buffer.concat([Buffer.of(1), randomBytes(15)]) }),
      algorithm,
      commonName(this.name),
      sequence(inDays(-1), inDays(390)),
      commonName(subject),
      asn1.fromBER(publicKey.export({ type: 'spki', format: 'der' })).result,
      tagged(TAG.extensions, sequence(...extensions)),
    );
    const signature = sign('sha256', Buffer.from(content.toBER()), this.keys.privateKey);
    const der = Buffer.from(sequence(content, algorithm, new asn1.BitString({ valueHex: signature })).toBER());
    return `-----BEGIN CERTIFICATE-----\n${der.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----\n`;
  }
}

/** A kind of name that is not mentioned would be unlimited, so each kind is either listed or shut out. */
function nameConstraints(patterns: string[]): Block {
  const names = patterns.filter((pattern) => !isAddress(pattern)).map((pattern) => pattern.replace(/^\*\./, ''));
  const addresses = patterns.filter(isAddress).map((host) => address(host, 0xff));
  const subtrees = (tag: number, bases: Block[]): Block => tagged(tag, ...bases.map((base) => sequence(base)));
  return sequence(
    subtrees(TAG.permitted, [...(names.length > 0 ? names : ['invalid']).map(dnsName), ...addresses]),
    ...(addresses.length > 0 ? [] : [subtrees(TAG.excluded, [address('0.0.0.0', 0), address('::', 0)])]),
  );
}

function newKeys(): { publicKey: KeyObject; privateKey: KeyObject } {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' });
}

function extension(id: string, isCritical: boolean, value: Block): Block {
  const critical = isCritical ? [new asn1.Boolean({ value: true })] : [];
  return sequence(oid(id), ...critical, new asn1.OctetString({ valueHex: value.toBER() }));
}

function commonName(value: string): Block {
  return sequence(new asn1.Set({ value: [sequence(oid(OID.commonName), new asn1.Utf8String({ value }))] }));
}

function dnsName(name: string): Block {
  return bytes(TAG.dnsName, Buffer.from(name));
}

/** With `mask`, a range: the address, then that byte as often again. */
function address(host: string, mask?: number): Block {
  const parts = ipaddr.parse(host).toByteArray();
  return bytes(TAG.ipAddress, Buffer.from([...parts, ...(mask === undefined ? [] : parts.map(() => mask))]));
}

function bit(index: number): Block {
  return new asn1.BitString({ valueHex: Buffer.of(0x80 >> index), unusedBits: 7 - index });
}

function sequence(...value: Block[]): Block {
  return new asn1.Sequence({ value });
}

function oid(value: string): Block {
  return new asn1.ObjectIdentifier({ value });
}

function tagged(tagNumber: number, ...value: Block[]): Block {
  return new asn1.Constructed({ idBlock: { tagClass: 3, tagNumber }, value });
}

function bytes(tagNumber: number, valueHex: Buffer): Block {
  return new asn1.Primitive({ idBlock: { tagClass: 3, tagNumber }, valueHex });
}
