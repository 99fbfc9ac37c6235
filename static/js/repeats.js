// A second click or Enter does nothing. By then the first may have put something else in its place.
(() => {
  const REPEAT_MS = 500;

  function swallow(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  function secondClick(event) {
    const control = event.target.closest("button, a");
    if (event.detail > 1 && control && !control.closest("nav")) swallow(event);
  }
  window.addEventListener("click", secondClick, true);

  let lastEnter = -Infinity;
  function secondEnter(event) {
    const breaksLine = event.target.matches("textarea") && !event.ctrlKey && !event.metaKey;
    if (event.key !== "Enter" || breaksLine) {
      lastEnter = -Infinity;
      return;
    }
    if (event.repeat || event.timeStamp - lastEnter < REPEAT_MS) swallow(event);
    lastEnter = event.timeStamp;
  }
  window.addEventListener("keydown", secondEnter, true);
})();
