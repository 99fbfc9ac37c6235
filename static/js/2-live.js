// The live region refreshes itself, but never at the cost of what the viewer is doing.
(() => {
  const live = () => document.getElementById("live");
  const isPoll = (ctx) => ctx.sourceElement.id === "live";

  function busy() {
    const selection = getSelection();
    return document.hidden
      || document.querySelector('[form="bulk"]:checked')
      || live().querySelector("select:focus")
      || (!selection.isCollapsed && selection.containsNode(live(), true));
  }

  let pending = 0;
  let keystrokes = 0;
  document.addEventListener("input", () => keystrokes++);
  document.addEventListener("htmx:before:request", (event) => {
    const { ctx } = event.detail;
    ctx.keystrokes = keystrokes;
    if (isPoll(ctx)) {
      if (pending > 0 || busy()) event.preventDefault();
      return;
    }
    // A search is one step of history, not one for each letter.
    if (ctx.sourceEvent?.target?.id === "search" && new URLSearchParams(location.search).get("q")) [ctx.push, ctx.replace] = ["false", "true"];
    // An older poll must not land on top of this request's answer.
    if (live()) htmx.trigger(live(), "htmx:abort", {}, false);
    pending++;
    const fetch = ctx.fetch;
    ctx.fetch = (...args) => fetch(...args).finally(() => pending--);
  });
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && live()) htmx.trigger(live(), "refresh");
  });

  let focused, row, scrolledUp;
  document.addEventListener("htmx:before:swap", (event) => {
    const { ctx, tasks } = event.detail;
    const typed = ctx.sourceEvent?.type === "input";
    // The answer to older typing would undo the newer, whose own request is on its way.
    if (isPoll(ctx) ? busy() : typed && ctx.keystrokes !== keystrokes) return event.preventDefault();
    if (isPoll(ctx) || typed) tasks[0]?.fragment.querySelectorAll("[autofocus]").forEach((field) => field.removeAttribute("autofocus"));
    focused = document.activeElement;
    row = focused.closest(".issue-row")?.sectionRowIndex;
    scrolledUp = [...document.querySelectorAll(".output")].filter((o) => o.scrollHeight - o.scrollTop - o.clientHeight > 30);
  });
  document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
    follow();
    if (!ctx.swap.includes("Morph") || document.activeElement !== document.body) return;
    // Focus follows its row, or stays in place if the row has left the list.
    const links = document.querySelectorAll(".issue-row [data-title]");
    const heir = focused.isConnected && !focused.disabled ? focused : links[Math.min(row, links.length - 1)];
    heir?.focus({ preventScroll: true });
  });

  // Output shows its end, unless the viewer has scrolled up to read.
  function follow() {
    document.querySelectorAll(".output").forEach((output) => {
      if (!scrolledUp?.includes(output)) output.scrollTop = output.scrollHeight;
    });
  }
  follow();
})();
