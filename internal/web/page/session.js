/** Whether this browser may change things. The daemon refuses in any case: this only keeps useless controls away. */
export const isAdmin = document.documentElement.dataset.role === "admin";
