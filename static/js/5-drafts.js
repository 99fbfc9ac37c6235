// Text typed into an issue or a comment survives Esc, Back and other actions, until it is sent or cancelled.
(() => {
  const DRAFTS = '[data-drafts] :is([name="title"], textarea)';
  const key = (field) => `draft ${field.form.getAttribute("action")} ${field.name}`;
  const discard = (form) => form?.querySelectorAll(DRAFTS).forEach((field) => sessionStorage.removeItem(key(field)));

  document.addEventListener("input", ({ target }) => {
    if (target.matches(DRAFTS)) sessionStorage.setItem(key(target), JSON.stringify([target.defaultValue, target.value]));
  });
  document.addEventListener("htmx:before:response", ({ detail: { ctx } }) => {
    if (ctx.request.method === "POST" && ctx.response.status < 400) discard(ctx.sourceElement);
  });
  window.addEventListener("click", ({ target }) => discard(target.closest("[data-close]")?.closest("form")), true);

  // A draft of text that someone has changed since is not put over theirs.
  function restore() {
    for (const field of document.querySelectorAll(DRAFTS)) {
      const [base, draft] = JSON.parse(sessionStorage.getItem(key(field))) ?? [];
      if (base === field.defaultValue && field.value === base && draft !== base) field.value = draft;
    }
  }
  document.addEventListener("htmx:after:swap", restore, true);
  restore();
})();
