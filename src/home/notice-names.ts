/** Every block that a launch may add to a prompt file, and so also removes where it does not apply. */
export const NOTICE_NAMES = ['sandbox-bwrap', 'sandbox-container', 'git-readonly', 'network-policy'] as const;

export type Notices = Partial<Record<(typeof NOTICE_NAMES)[number], string>>;
