// The selection of rows in the list: some that are ticked, or all that match but those unticked.
(() => {
  const boxes = () => [...document.querySelectorAll('.issue-row [form="bulk"]')];
  const allBox = () => document.getElementById("select-all");

  function countText() {
    const ticked = boxes().filter((box) => box.checked).length;
    if (!allBox()?.checked) return ticked.toLocaleString("en");
    const unticked = boxes().length - ticked;
    const { count } = allBox().dataset;
    if (count) return (count - unticked).toLocaleString("en");
    return unticked > 0 ? `All but ${unticked}` : "All";
  }

  function update() {
    const bar = document.getElementById("bulk");
    if (!bar) return;
    bar.querySelectorAll('[name="except"]').forEach((field) => field.remove());
    const exceptions = allBox()?.checked ? boxes().filter((box) => !box.checked) : [];
    for (const { value } of exceptions) {
      bar.append(Object.assign(document.createElement("input"), { type: "hidden", name: "except", value }));
    }
    document.getElementById("selected").textContent = `${countText()} selected`;
  }

  function tick(some, checked) {
    for (const box of some) box.checked = checked;
  }

  function clear() {
    tick(document.querySelectorAll('[form="bulk"]'), false);
    update();
  }

  let anchor;
  document.addEventListener("click", ({ target, shiftKey }) => {
    if (!target.matches('[form="bulk"]')) return;
    const rows = boxes();
    if (target === allBox()) {
      tick(rows, target.checked);
    } else if (shiftKey && rows.includes(anchor)) {
      const ends = [rows.indexOf(anchor), rows.indexOf(target)];
      tick(rows.slice(Math.min(...ends), Math.max(...ends)), target.checked);
    }
    anchor = target;
    update();
  });

  // A selection belongs to the list that it was made in.
  document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
    if (ctx.target === document.body) clear();
  });
  document.addEventListener("docket:clear-selection", clear);
})();
