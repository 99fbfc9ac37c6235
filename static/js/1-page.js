// What every page does: the time zone, dialogs, small buttons and lost connections.
(() => {
  const root = document.documentElement;
  root.classList.add("scripted");
  htmx.initialize(); // now, not on its own timer, which an early key or click can beat

  // The server writes times in this zone. A page made before it knew is fetched once more.
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const cookie = `docket_zone=${encodeURIComponent(zone)}`;
  const known = () => document.cookie.split("; ").includes(cookie);
  if (!known()) {
    document.cookie = `${cookie}; path=/; max-age=31536000; samesite=lax`;
    if (known() && document.querySelector(".app") && root.dataset.zone !== zone) location.replace(location.href.split("#")[0]);
  }

  document.addEventListener("htmx:after:swap", () => {
    const dialog = document.getElementById("dialog");
    if (dialog?.firstElementChild && !dialog.open) dialog.showModal();
  });
  document.addEventListener("close", ({ target }) => {
    if (target.id === "dialog" && !target.open) target.replaceChildren();
  }, true);

  // In the capture phase, so that these links never reach htmx.
  document.addEventListener("click", (event) => {
    const control = event.target.closest("[data-close], [data-fill], [data-copy], [data-shortcuts]");
    document.querySelectorAll(".switcher[open]").forEach((menu) => { menu.open = menu.contains(event.target); });
    // The second half of a double click sends nothing, unless repeating is the button's point.
    if (event.detail > 1 && event.target.closest("button:not([data-key])")?.form) event.preventDefault();
    if (!control) return;
    const { close, fill, copy, shortcuts } = control.dataset;
    const host = control.closest("dialog, #editor");
    if (close !== undefined && !host) return;
    event.preventDefault();
    event.stopPropagation();

    if (close !== undefined) host.close ? host.close() : host.replaceChildren();
    if (shortcuts !== undefined) document.getElementById("shortcuts").showModal();
    if (fill !== undefined) {
      const input = control.closest(".field").querySelector("input");
      input.value = fill;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }
    if (copy !== undefined) {
      const text = control.parentElement.querySelector("pre");
      getSelection().selectAllChildren(text);
      navigator.clipboard?.writeText(text.textContent); // absent without TLS, where the selection serves
    }
  }, true);

  document.addEventListener("focusin", ({ target }) => {
    if (target.list?.id === "zones" && !target.list.firstChild) {
      target.list.append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((name) => new Option(name)));
    }
  });

  // An open dialog covers the page, so bad news goes inside it.
  const alarm = () => document.querySelector("dialog[open] .alarm") ?? document.getElementById("alarm");
  document.addEventListener("htmx:error", () => {
    if (alarm()?.querySelector(".offline")) return;
    const toast = Object.assign(document.createElement("p"), {
      className: "toast problem offline",
      textContent: "Docket cannot be reached. What you see may be old, and nothing is being saved.",
    });
    alarm()?.replaceChildren(toast);
  });
  document.addEventListener("htmx:before:response", ({ detail: { ctx } }) => {
    if (ctx.hx.retarget) ctx.hx.retarget = alarm();
    else document.querySelectorAll(".toast.offline").forEach((toast) => toast.remove());
  });
})();
