// The live region refreshes itself, but never at the cost of what the viewer is doing.
(() => {
  const live = () => document.getElementById("live");
  const isRefresh = (ctx) => ctx.sourceElement.id === "live";
  const canHover = matchMedia("(hover: hover)");
  const scrolledUp = (output) => output.scrollHeight - output.scrollTop - output.clientHeight > 30;

  // Says why the region, or a part of it, stands still. An empty reason takes that back.
  function tellPause(reason) {
    const place = document.getElementById("halted");
    if (!place || place.querySelector(".problem") || place.textContent === reason) return;
    const note = Object.assign(document.createElement("p"), { className: "toast note", textContent: reason });
    place.replaceChildren(...(reason ? [note] : []));
  }

  function reasonToPause() {
    const selection = getSelection();
    if (document.querySelector('[form="bulk"]:checked')) return "Not updating while issues are selected";
    if (!selection.isCollapsed && selection.containsNode(live(), true)) return "Not updating while text is selected";
    return "";
  }

  function mustPause() {
    const reason = reasonToPause();
    if (reason) tellPause(reason);
    return document.hidden || reason !== "";
  }

  let pending = 0;
  let keystrokes = 0;
  document.addEventListener("input", () => keystrokes++);
  document.addEventListener("htmx:before:request", (event) => {
    const { ctx } = event.detail;
    ctx.keystrokes = keystrokes;
    if (isRefresh(ctx)) {
      if (pending > 0 || mustPause()) event.preventDefault();
      return;
    }
    // A search is one step of history, not one for each letter.
    if (ctx.sourceEvent?.target?.id === "search" && new URLSearchParams(location.search).get("q")) {
      ctx.push = "false";
      ctx.replace = "true";
    }
    // An older refresh must not land on top of this request's answer.
    if (live()) htmx.trigger(live(), "htmx:abort", {}, false);
    pending++;
    const fetch = ctx.fetch;
    ctx.fetch = (...args) => fetch(...args).finally(() => pending--);
  });
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && live()) htmx.trigger(live(), "refresh");
  });

  // The parts that a refresh leaves alone: rows and buttons under the pointer, a list of choices in use, and output being read.
  let held = [];
  function hold(fresh) {
    const all = (selector) => [...live().querySelectorAll(selector)];
    const pointedAt = canHover.matches ? all("tbody:hover, .page-head:has(.button:hover)") : [];
    const beingRead = all(".output").filter(scrolledUp);
    const rows = pointedAt.filter((part) => part.matches("tbody") && rowsWouldMove(part, fresh));
    const buttons = pointedAt.filter((part) => !part.matches("tbody"));
    held = [...rows, ...buttons, ...beingRead, ...all("select:focus")];
    held.forEach((part) => part.setAttribute("hx-morph-skip", ""));

    const unread = beingRead.some((output) => fresh.getElementById(output.id)?.textContent !== output.textContent);
    if (rows.length > 0) tellPause("These rows stay put while you point at them");
    else tellPause(unread ? "Scroll to the end of the output to see what is new" : "");
  }

  function rowsWouldMove(body, fresh) {
    const ids = (rows) => [...(rows ?? [])].map((row) => row.id).join();
    const first = body.rows[0]?.id;
    return !first || ids(body.rows) !== ids(fresh.getElementById(first)?.parentElement.rows);
  }

  // A morph pairs elements by the ids within them, so a held table would still lose rows that the fresh one has elsewhere or lacks.
  function keepHeldRows(fresh) {
    for (const body of held.filter((part) => part.matches("tbody"))) {
      const label = body.closest("[aria-label]").getAttribute("aria-label");
      const twin = [...fresh.querySelectorAll("tbody")].find(
        (other) => other.closest("[aria-label]").getAttribute("aria-label") === label,
      );
      if (!twin) return false;
      twin.replaceWith(body.cloneNode(true));
    }
    return true;
  }

  let focused;
  let focusedRow;
  let reading = [];
  document.addEventListener("htmx:before:swap", (event) => {
    const { ctx, tasks } = event.detail;
    const typed = ctx.sourceEvent?.type === "input";
    const fresh = tasks[0]?.fragment;
    // The answer to older typing would undo the newer, whose own request is on its way.
    if (isRefresh(ctx) ? mustPause() : typed && ctx.keystrokes !== keystrokes) {
      event.preventDefault();
      return;
    }
    if (isRefresh(ctx) && ctx.response.status < 400) {
      hold(fresh);
      if (!keepHeldRows(fresh)) {
        event.preventDefault();
        release();
        return;
      }
    }
    if (isRefresh(ctx) || typed) {
      fresh?.querySelectorAll("[autofocus]").forEach((field) => field.removeAttribute("autofocus"));
    }
    focused = document.activeElement;
    focusedRow = focused.closest(".issue-row")?.sectionRowIndex;
    reading = [...document.querySelectorAll(".output")].filter(scrolledUp);
  });

  function release() {
    held.splice(0).forEach((part) => part.removeAttribute("hx-morph-skip"));
  }

  document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
    release();
    followOutput();
    if (!ctx.swap.includes("Morph") || document.activeElement !== document.body) return;
    // Focus follows its row, or stays in place if the row has left the list.
    const links = document.querySelectorAll(".issue-row [data-title]");
    const heir = focused.isConnected && !focused.disabled ? focused : links[Math.min(focusedRow, links.length - 1)];
    heir?.focus({ preventScroll: true });
  });

  // Output shows its end, unless the viewer has scrolled up to read.
  function followOutput() {
    for (const output of document.querySelectorAll(".output")) {
      if (!reading.includes(output)) output.scrollTop = output.scrollHeight;
    }
  }
  followOutput();
})();
