/** The tokens that let people and programs in: listing, making and revoking them. */

import { change, read } from "./api.js";
import { badge, button, cautiousButton, complain, field, hint, panel, row, say, select } from "./controls.js";
import { element, redraw } from "./dom.js";
import { moment } from "./words.js";

/** @typedef {{name: string, role: "admin" | "carer" | "view", created: string, yours: boolean}} Token */

/** @returns {HTMLElement} */
export function tokensPanel() {
  const list = element("ul", { className: "list" });
  const made = element("div", { className: "view", role: "status" });
  const refresh = async () => {
    /** @type {Token[]} */
    const tokens = await read("api/tokens");
    redraw(list, tokens, () => tokens.map((token) => item(token, revoke)));
  };
  /** @param {string} name */
  const revoke = async (name) => {
    await change("DELETE", `api/tokens/${encodeURIComponent(name)}`);
    made.replaceChildren();
    say(`${name} is revoked`);
    await refresh();
  };

  const name = element("input", { id: "token-name", maxLength: 64, placeholder: "Hall screen", autocomplete: "off" });
  const role = select([["view", "Only watch"], ["carer", "Answer alarms and pause"], ["admin", "Change things too"]], "view");
  const create = async () => {
    made.replaceChildren(...secret(await change("POST", "api/tokens", { name: name.value.trim(), role: role.value })));
    name.value = "";
    await refresh();
  };
  const make = button("Make a token", create, { id: "make-token" });
  name.onkeydown = ({ key }) => key === "Enter" && make.click();
  refresh().catch(complain);
  const root = panel("Who is let in", list, row(field("Name", name), field("May", role), make), made);
  root.classList.add("tokens");
  return root;
}

/**
 * @param {Token} token
 * @param {(name: string) => Promise<void>} revoke
 */
function item({ name, role, created, yours }, revoke) {
  const words = element("div", {}, element("strong", {}, name), hint(`Made ${moment(created)}${yours ? " · this browser uses it" : ""}`));
  const end = cautiousButton("Revoke", yours ? "Sign yourself out?" : "Shut it out?", () => revoke(name));
  end.classList.add("small");
  return element("li", {}, words, role === "admin" ? badge("Admin", "warn") : badge(role === "carer" ? "Carer" : "View only"), end);
}

/** @param {{name: string, token: string, link: string}} made */
function secret({ name, token, link }) {
  /** @type {(label: string, value: string) => HTMLElement} */
  const copyable = (label, value) => {
    const input = element("input", { readOnly: true, value, onfocus: () => input.select() });
    return field(label, input);
  };
  return [
    copyable(`The token for ${name}. It is not shown again`, token),
    copyable("Or send this link, which signs a browser in within the next hour", new URL(link, location.href).href),
  ];
}
