/** What this browser may do. The daemon refuses in any case: this only keeps useless controls away. */

const { role } = document.documentElement.dataset;

/** May change settings. */
export const isAdmin = role === "admin";

/** May answer incidents and pause cameras. */
export const isCarer = isAdmin || role === "carer";
