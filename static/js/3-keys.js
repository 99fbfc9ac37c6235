// Keyboard shortcuts, and the selection of rows.
(() => {
  const boxes = () => [...document.querySelectorAll('.issue-row [form="bulk"]')];
  const row = () => document.activeElement.closest(".issue-row");

  function countSelection() {
    const all = document.querySelector('[name="all"]');
    const count = document.getElementById("selected");
    if (count) count.textContent = `${all?.checked ? all.dataset.count : boxes().filter((box) => box.checked).length} selected`;
  }

  let anchor;
  document.addEventListener("click", ({ target, shiftKey }) => {
    if (!target.matches('[form="bulk"]')) return;
    const rows = boxes();
    if (target.name === "all") {
      rows.forEach((box) => { box.checked = target.checked; });
    } else {
      const ends = [rows.indexOf(anchor), rows.indexOf(target)];
      if (shiftKey && ends[0] >= 0) rows.slice(Math.min(...ends), Math.max(...ends)).forEach((box) => { box.checked = target.checked; });
      anchor = target;
      document.querySelector('[name="all"]').checked = false;
    }
    countSelection();
  });
  document.addEventListener("htmx:after:swap", countSelection);

  function move(step) {
    const rows = [...document.querySelectorAll(".issue-row")];
    const next = row() ? rows[rows.indexOf(row()) + step] : rows.find((each) => each.getBoundingClientRect().top >= 0);
    next?.querySelector("[data-title]").focus();
  }

  function press(key) {
    const selector = `[data-key="${key}"]`;
    const control = row()?.querySelector(selector) ?? document.querySelector(`${selector}:not(.issue-row *)`);
    pressed = control;
    control?.click();
  }

  // What is typed while a form is on its way belongs in that form, and is no shortcut.
  let pressed, opening, ahead;
  document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    if (ctx.sourceElement === pressed && pressed.tagName === "A") [opening, ahead] = [ctx, ""];
  });
  document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    if (ctx !== opening) return;
    const field = document.activeElement;
    if (field.matches("input")) {
      field.value += ahead;
      field.setSelectionRange(field.value.length, field.value.length);
      if (ahead) field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    opening = null;
  });

  const keys = {
    c: () => press("c"),
    b: () => press("b"),
    l: () => press("l"),
    n: () => press("n"),
    e: () => press("e"),
    j: () => move(1),
    k: () => move(-1),
    x: () => row()?.querySelector('[form="bulk"]')?.click(),
    "/": () => (document.getElementById("search") ? document.getElementById("search").select() : press("/")),
    "?": () => document.getElementById("shortcuts")?.showModal(),
  };

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const modified = event.ctrlKey || event.metaKey;
    const typing = target.matches('textarea, select, input:not([type="checkbox"])');
    if (opening && !modified) {
      event.preventDefault();
      ahead = key === "Backspace" ? ahead.slice(0, -1) : ahead + (key.length === 1 ? key : "");
    } else if (key === "Enter" && !modified && target.matches("#schedule input")) {
      // The form has two meanings. Only in the count does Enter say which.
      event.preventDefault();
      if (target.name === "count") document.getElementById("seed").click();
    } else if (key === "Enter" && modified && target.form) {
      event.preventDefault();
      target.form.requestSubmit();
    } else if (document.querySelector("dialog[open]") || modified || event.altKey) {
      return;
    } else if (key === "Escape" && typing) {
      event.preventDefault(); // which would empty the search
      target.blur();
    } else if (key === "Escape") {
      document.querySelectorAll('[form="bulk"]').forEach((box) => { box.checked = false; });
      document.querySelector(".switcher[open]")?.removeAttribute("open");
    } else if (!typing && Object.hasOwn(keys, key)) {
      event.preventDefault();
      keys[key]();
    }
  });
})();
