/** Where the supervisor's container has the whole volume claim. */
export const CLAIM_DIR = '/sandmux';
export const SITE_DIR = `${CLAIM_DIR}/site`;
/** Holds sandmux itself. The agent's container has it too, read-only. */
export const PROGRAM_DIR = `${SITE_DIR}/program`;
/** The agent's home. */
export const POD_HOME = `${SITE_DIR}/data/homes/pod/home`;

/** The supervisor's RAM disk. The agent's container has only the parts that the layout names. */
export const RAM_DIR = '/run/sandmux';
export const RUNTIME_DIR = `${RAM_DIR}/private`;
/** What the agent has as `/run`, read-only. */
export const SHOWN_DIR = `${RAM_DIR}/shown`;
/** A RAM disk of its own, so that no link that the agent makes in it can lead a mount to the supervisor's files. */
export const RAM_HOME_DIR = '/run/sandmux-ram';

/** Holds `token`, `ca.crt` and `namespace`, in the supervisor's container alone. */
export const TOKEN_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';

/** A named pipe, by its path in `/run`, on which the first process of the agent's container takes orders. */
export const ORDERS = 'sandmux-guest/orders';
/** Where the supervisor waits for the guest, and the link to the guest's program, by their paths in `/run`. */
export const GUEST_SOCKET = 'sandmux-guest/socket';
export const GUEST_LINK = 'sandmux-guest/guest.cjs';
