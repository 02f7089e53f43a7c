// The "AI review" switch on a repository's Settings page. "On" means that the bot is a collaborator:
// this script only uses the forge's own collaborator page, so the forge does all the authorising.
// `proofmark setup` appends the call, with the bot's name and the wording in each language.

"use strict";

/* exported proofmarkSwitch */

/** @param {{bot: string, wordings: Record<string, Record<string, string>>}} settings */
function proofmarkSwitch({ bot, wordings }) {
  /** @typedef {{key: string, blocks: boolean}} Notice */

  const { site = "", repository = "", owner = "" } = document.currentScript?.dataset ?? {};
  const main = document.querySelector(".flex-container-main");
  if (!main || document.getElementById("proofmark")) return;
  const wording = wordings[document.documentElement.lang.split("-")[0]] ?? wordings.en;
  const collaborators = `${repository}/settings/collaboration`;
  const profile = `${site}/${encodeURIComponent(bot)}`;

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {Record<string, string>} attributes
   * @param {(Node | string)[]} children
   */
  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  /** The wording as nodes, with what stands in backticks as code. @param {string} key */
  function words(key) {
    return wording[key].split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));
  }

  /** @param {string} url @param {RequestInit} [options] */
  async function load(url, options) {
    const response = await fetch(url, { cache: "no-store", ...options });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return { response, page };
  }

  /** The bot's user id if it is a collaborator, else null. */
  async function readCollaborator() {
    const { page } = await load(collaborators);
    if (!page.querySelector("input[name=collaborator]")) throw new Error("not the collaborator page");
    for (const mode of page.querySelectorAll(".access-mode[data-uid]")) {
      const link = mode.closest(".flex-item, .item")?.querySelector("a[href]")?.getAttribute("href");
      if (link?.toLowerCase() === profile.toLowerCase()) return mode.getAttribute("data-uid");
    }
    return null;
  }

  /** Gives the forge's reason if it refuses. @param {string} url @param {Record<string, string>} fields */
  async function post(url, fields) {
    const body = new URLSearchParams(fields);
    // Newer forges check the origin instead, and have no token.
    const csrfToken = Reflect.get(window, "config")?.csrfToken;
    if (csrfToken) body.set("_csrf", csrfToken);
    const { page } = await load(url, { method: "POST", body });
    return page.querySelector(".flash-error")?.textContent?.trim() ?? "";
  }

  /** The same hash as `owner_tag` in `src/setup/beacon.rs`. @param {string} name */
  function ownerTag(name) {
    let hash = 0x811c9dc5;
    for (const byte of new TextEncoder().encode(name.toLowerCase())) {
      hash = Math.imul(hash ^ byte, 0x01000193);
    }
    return ((hash >>> 16) ^ (hash & 0xffff)).toString(16).padStart(4, "0");
  }

  /** What the service last wrote into the bot's profile. @returns {Promise<Notice | null>} */
  async function readService() {
    const { response, page } = await load(profile);
    // A profile that this user may not see says nothing about the service.
    if (!response.ok) return { key: "state-unknown", blocks: false };
    const biography = page.querySelector('meta[property="og:description"]')?.getAttribute("content");
    const beacon = biography?.match(/proofmark until=(\d+) model=(\w+) owners=(\w*)/);
    // The forge's clock, because the browser's may be far off.
    const now = Date.parse(response.headers.get("Date") ?? "") || Date.now();
    if (!beacon || Number(beacon[1]) * 1000 < now) return { key: "service-down", blocks: true };
    const [, , model, owners] = beacon;
    if (owners && !owners.match(/.{4}/g)?.includes(ownerTag(owner))) {
      return { key: "owner-not-allowed", blocks: true };
    }
    return `model-${model}` in wording ? { key: `model-${model}`, blocks: false } : null;
  }

  const input = element("input", {
    id: "proofmark-toggle",
    type: "checkbox",
    role: "switch",
    disabled: "",
    "aria-describedby": "proofmark-access proofmark-notice",
  });
  const notice = element("p", { id: "proofmark-notice" });
  const result = element("p", { id: "proofmark-result" });
  const section = element(
    "section",
    { id: "proofmark", "aria-labelledby": "proofmark-title", "aria-busy": "true" },
    element("h4", { id: "proofmark-title", class: "ui top attached header" }, ...words("title")),
    element(
      "div",
      { class: "ui attached segment" },
      element(
        "div",
        { class: "ui toggle checkbox" },
        input,
        element("label", { for: input.id }, ...words("label")),
      ),
      element("p", { id: "proofmark-access" }, ...words("access")),
      element("div", { role: "status" }, result, notice),
    ),
  );

  /** @param {string} kind @param {(Node | string)[]} content */
  function showNotice(kind, content) {
    notice.className = `ui ${kind} message`;
    notice.replaceChildren(...content);
  }

  async function readState() {
    const [botId, service] = await Promise.all([readCollaborator(), readService()]);
    return { botId, service, on: botId !== null, blocked: service?.blocks ?? false };
  }

  async function showState() {
    const state = await readState();
    input.checked = state.on;
    // Taking access away is always possible.
    input.disabled = state.blocked && !state.on;
    result.replaceChildren(...words(state.on ? (state.blocked ? "on-but-blocked" : "on") : "off"));
    showNotice(state.blocked ? "warning" : "info", state.service ? words(state.service.key) : []);
    return state;
  }

  /** @param {boolean} on */
  async function turn(on) {
    // The page may have been open for hours.
    const before = await readState();
    let refusal = "";
    if (on && !before.blocked && !before.on) {
      refusal = await post(collaborators, { collaborator: bot });
    } else if (!on && before.botId !== null) {
      refusal = await post(`${collaborators}/delete`, { id: before.botId });
    }
    // A refused form comes back as a redirect, so only the new state tells whether it worked.
    const after = await showState();
    if (after.on !== on && !(on && after.blocked)) {
      showNotice("error", [...words("refused"), " ", refusal]);
    }
  }

  /** @param {() => Promise<unknown>} work @param {boolean} checkedBefore */
  async function whileBusy(work, checkedBefore) {
    section.ariaBusy = "true";
    try {
      await work();
    } catch {
      input.checked = checkedBefore;
      result.replaceChildren();
      showNotice("error", words("failed"));
    }
    section.ariaBusy = "false";
  }

  // Disabling the input while it saves would take the keyboard's focus away.
  input.addEventListener("click", (event) => {
    if (section.ariaBusy === "true") event.preventDefault();
    else whileBusy(() => turn(input.checked), !input.checked);
  });

  const alerts = main.querySelectorAll(":scope > .flash-message");
  if (alerts.length) alerts[alerts.length - 1].after(section);
  else main.prepend(section);
  whileBusy(showState, false);
}
