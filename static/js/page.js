// What every page does: it tells the server its time zone, opens and closes dialogs, and works its small buttons.
(() => {
  const root = document.documentElement;
  root.classList.add("scripted");
  htmx.initialize(); // now, not on its own timer, which an early key or click can beat

  // The server writes times in this zone. A page made before it knew is fetched once more.
  function tellZone() {
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const cookie = `docket_zone=${encodeURIComponent(zone)}`;
    const told = () => document.cookie.split("; ").includes(cookie);
    if (told()) return;
    document.cookie = `${cookie}; path=/; max-age=31536000; samesite=lax`;
    if (told() && document.querySelector(".app") && root.dataset.zone !== zone) {
      location.replace(location.href.split("#")[0]);
    }
  }
  tellZone();

  document.addEventListener("htmx:after:swap", () => {
    const dialog = document.getElementById("dialog");
    if (dialog?.firstElementChild && !dialog.open) dialog.showModal();
  });
  function emptyClosedDialog({ target }) {
    if (target.id === "dialog" && !target.open) target.replaceChildren();
  }
  document.addEventListener("close", emptyClosedDialog, true);

  // What each small button does, by its attribute.
  const buttons = {
    "dialog [data-close]": (button) => button.closest("dialog").close(),
    "#editor [data-close]": (button) => button.closest("#editor").replaceChildren(),
    "[data-shortcuts]": () => document.getElementById("shortcuts").showModal(),
    "[data-dismiss]": (button) => button.parentElement.remove(),
    "[data-fill]": (button) => {
      const input = button.closest(".field").querySelector("input");
      input.value = button.dataset.fill;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    },
    "[data-copy]": (button) => {
      const text = button.parentElement.querySelector("pre");
      getSelection().selectAllChildren(text);
      navigator.clipboard?.writeText(text.textContent); // absent without TLS, where the selection serves
    },
  };

  function click(event) {
    const menu = document.querySelector(".switcher[open]");
    if (menu && !menu.contains(event.target)) menu.open = false;
    for (const [selector, work] of Object.entries(buttons)) {
      const button = event.target.closest(selector);
      if (!button) continue;
      event.preventDefault();
      event.stopPropagation();
      work(button);
      return;
    }
  }
  // In the capture phase, so that links among these never reach htmx.
  document.addEventListener("click", click, true);
})();
