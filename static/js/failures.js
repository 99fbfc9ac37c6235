// A request that fails leaves the page and its typing as they are, and says so.
// A failed refresh is told until one works. Any other failure stays until the person acts.
(() => {
  const isRefresh = (ctx) => ctx.sourceElement.id === "live";
  const isPreview = (ctx) => ctx.sourceEvent?.type === "input";
  const byItself = (ctx) => isRefresh(ctx) || isPreview(ctx);

  // An open dialog covers the page, so bad news goes inside it.
  function placeFor(ctx) {
    if (isRefresh(ctx)) return document.getElementById("halted");
    return document.querySelector("dialog[open] .alarm") ?? document.getElementById("alarm");
  }

  function unreachableText(ctx) {
    if (isRefresh(ctx)) return "Docket cannot be reached, so this page has stopped updating.";
    if (isPreview(ctx) || ctx.request.method === "GET") return "Docket cannot be reached. Try again in a moment.";
    return "Docket did not answer, so this may not have been saved. What you typed is still here: send it again.";
  }

  function tellUnreachable(ctx) {
    const place = placeFor(ctx);
    if (!place || (byItself(ctx) && place.querySelector(".problem"))) return;
    const toast = document.createElement("p");
    toast.className = "toast problem";
    toast.classList.toggle("mends", byItself(ctx));
    toast.textContent = unreachableText(ctx);
    if (!isRefresh(ctx)) {
      const dismiss = Object.assign(document.createElement("button"), {
        type: "button",
        className: "chip",
        textContent: "Dismiss",
      });
      dismiss.dataset.dismiss = "";
      toast.append(dismiss);
    }
    place.replaceChildren(toast);
  }

  document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
    if (ctx) tellUnreachable(ctx);
  });

  document.addEventListener("htmx:before:response", (event) => {
    const { ctx } = event.detail;
    if (!ctx.response.headers.has("X-Docket")) {
      event.preventDefault(); // a proxy's own error page
      tellUnreachable(ctx);
    } else if (ctx.hx.retarget) {
      ctx.hx.retarget = placeFor(ctx);
    } else {
      placeFor(ctx)
        ?.querySelector(isPreview(ctx) ? ".mends" : ".problem")
        ?.remove();
    }
  });
})();
