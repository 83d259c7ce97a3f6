/** Both containers have one user, so that the supervisor can read all that the agent writes. Their groups differ. */
export const SUPERVISOR_GID = 1001;

const NEIGHBOURS =
  'icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert, nd-router-solicit, nd-router-advert, mld-listener-query, mld2-listener-report } accept';

/**
 * The containers of a pod share one network. Only the supervisor's sockets get beyond its loopback, and nobody gets in.
 * The pod's own address counts as outside, which lets the guest try the rules with no packet leaving the pod. They come
 * before any address translation, with which a service mesh would turn an outside address into a loopback one.
 */
export const FIREWALL_RULES = `table inet sandmux {
  chain output {
    type filter hook output priority -150; policy drop;
    ip daddr 127.0.0.0/8 accept
    ip6 daddr ::1 accept
    meta skgid ${SUPERVISOR_GID} accept
    ct state established,related accept
    ${NEIGHBOURS}
    meta l4proto tcp reject with tcp reset
  }
  chain input {
    type filter hook input priority -150; policy drop;
    iif lo accept
    ct state established,related accept
    ${NEIGHBOURS}
  }
}`;
