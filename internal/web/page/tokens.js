/** The tokens that let people and programs in: listing, making and revoking them. */

import { change } from "./api.js";
import { badge, button, cautiousButton, field, hint, panel, row, say, select } from "./controls.js";
import { element, redraw } from "./dom.js";
import { qrCode } from "./qr.js";
import { follow } from "./state.js";
import { moment } from "./words.js";

/** @typedef {{name: string, role: "admin" | "carer" | "view", created: string, yours: boolean}} Token */
/** @typedef {{name: string, token?: string, link: string, url?: string}} Handout A new token, or a new link for one. */

/** @param {string} name */
const tokenPath = (name) => `api/tokens/${encodeURIComponent(name)}`;

const TOKENS_EVERY_MS = 3000;

/**
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
export function tokensPanel(signal) {
  const list = element("ul", { className: "list" });
  const made = element("div", { className: "view", role: "status" });
  /** @type {Map<string, HTMLElement>} What was made for each token here. It stays until that token is revoked. */
  const handouts = new Map();
  /** @param {Handout} handout */
  const hand = async (handout) => {
    const earlier = handouts.get(handout.name);
    const root = element("div", { className: "view" }, earlier?.querySelector(".secret") ?? "", ...(await handoutParts(handout)));
    earlier?.remove();
    handouts.set(handout.name, root);
    made.prepend(root);
  };
  /** @param {string} name */
  const revoke = async (name) => {
    await change("DELETE", tokenPath(name));
    handouts.get(name)?.remove();
    handouts.delete(name);
    say(`${name} is revoked`);
  };
  /** @param {string} name */
  const link = async (name) => hand(await change("POST", `${tokenPath(name)}/link`));
  follow("api/tokens", TOKENS_EVERY_MS, signal, (/** @type {Token[]} */ tokens) => redraw(list, tokens, () => tokens.map((token) => item(token, link, revoke))));

  const name = element("input", { id: "token-name", maxLength: 64, placeholder: "Hall screen", autocomplete: "off" });
  const role = select([["view", "Only watch"], ["carer", "Answer alarms and pause"], ["admin", "Change things too"]], "view");
  const create = async () => {
    await hand(await change("POST", "api/tokens", { name: name.value.trim(), role: role.value }));
    name.value = "";
  };
  const make = button("Make a token", create, { id: "make-token" });
  name.onkeydown = ({ key }) => key === "Enter" && make.click();
  const root = panel("Who is let in", list, row(field("Name", name), field("May", role), make), made);
  root.classList.add("tokens");
  return root;
}

/**
 * @param {Token} token
 * @param {(name: string) => Promise<void>} link
 * @param {(name: string) => Promise<void>} revoke
 */
function item({ name, role, created, yours }, link, revoke) {
  const words = element("div", {}, element("strong", {}, name), hint(`Made ${moment(created)}${yours ? " · this browser uses it" : ""}`));
  const end = cautiousButton("Revoke", yours ? "Sign yourself out?" : "Shut it out?", () => revoke(name));
  end.classList.add("small");
  return element("li", {}, words, role === "admin" ? badge("Admin", "warn") : badge(role === "carer" ? "Carer" : "View only"), row(button("New link", () => link(name), { className: "small" }), end));
}

/** @param {Handout} handout */
async function handoutParts({ name, token, link, url }) {
  /** @type {(label: string, value: string) => HTMLElement} */
  const copyable = (label, value) => {
    const input = element("input", { readOnly: true, value, onfocus: () => input.select() });
    return field(label, input);
  };
  const address = url ?? new URL(link, location.href).href;
  return [
    token ? element("div", { className: "secret" }, copyable(`The token for ${name}. It is not shown again`, token)) : "",
    copyable(`This link signs a browser in as ${name} within the next hour`, address),
    await qrCode(address).catch(() => ""), // the link serves without it
  ];
}
