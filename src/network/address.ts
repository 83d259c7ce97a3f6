import ipaddr from 'ipaddr.js';
import { isAddress } from './host.ts';

/** `local` is this machine or its link, where services trust whoever can connect. */
type AddressScope = 'local' | 'private' | 'public';

const LOCAL_RANGES = ['unspecified', 'loopback', 'linkLocal', 'multicast', 'broadcast'];
/** Cloud metadata services that lie outside the link-local ranges: Amazon's over IPv6, and Alibaba's. */
const METADATA_ADDRESSES = ['fd00:ec2::254', '100.100.100.200'];

export function addressScope(text: string): AddressScope {
  const address = unwrap(ipaddr.process(text));
  const range = address.range();
  if (LOCAL_RANGES.includes(range) || METADATA_ADDRESSES.includes(address.toString())) return 'local';
  return range === 'unicast' ? 'public' : 'private';
}

/** Whether a normalised host is an address, and not a name, of this machine or its link. */
export function isLocalAddress(host: string): boolean {
  return isAddress(host) && addressScope(host) === 'local';
}

/** The IPv4 address at which a NAT64 or 6to4 address ends up. */
function unwrap(address: ipaddr.IPv4 | ipaddr.IPv6): ipaddr.IPv4 | ipaddr.IPv6 {
  const bytes = address.toByteArray();
  if (address.range() === 'rfc6052') return ipaddr.fromByteArray(bytes.slice(12));
  return address.range() === '6to4' ? ipaddr.fromByteArray(bytes.slice(2, 6)) : address;
}
