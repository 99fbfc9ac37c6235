// Shows the parts of a form that apply to what is chosen in it, and offers the time zones.
(() => {
  document.addEventListener("input", ({ target }) => {
    for (const part of target.form?.querySelectorAll("[data-when]") ?? []) {
      const chosen = target.form.elements[part.dataset.when].value;
      part.toggleAttribute("data-inapplicable", !part.dataset.is.split(" ").includes(chosen));
      // An error keeps its field in view, but only until the person chooses something to which it does not apply.
      if (target.name === part.dataset.when && part.hasAttribute("data-inapplicable")) {
        part.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
      }
    }
  });

  document.addEventListener("focusin", ({ target }) => {
    if (target.list?.id !== "zones" || target.list.firstChild) return;
    const zones = ["UTC", ...Intl.supportedValuesOf("timeZone")];
    target.list.append(...zones.map((name) => new Option(name)));
  });
})();
