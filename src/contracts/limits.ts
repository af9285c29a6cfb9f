/** Node's timers hold no more than 24 days. */
export const MAX_SECONDS = 2_000_000;

export const MAX_ATTEMPTS = 100;

export const MAX_PACKET_BYTES = 4 * 1024 * 1024;

/** A larger file is not read to learn what it starts or names. */
export const MAX_SCRIPT_BYTES = 1024 * 1024;

/** How many of its dependencies a batch's task is told about. */
export const MOST_DEPENDENCIES_TOLD = 20;
