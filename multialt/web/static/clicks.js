// A double click on a button is one action. Its second half would land on whatever took the button's place.

const DOUBLE_MILLISECONDS = 500;
const DOUBLE_PIXELS = 10;

export function ignoreSecondClicks() {
  let first = null;
  const watch = (event) => {
    if (event.detail === 0) return; // the keyboard
    const isSoon = first !== null && event.timeStamp - first.timeStamp < DOUBLE_MILLISECONDS;
    if (isSoon && Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < DOUBLE_PIXELS) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.type === "click") {
      first = event.target.closest("button") ? event : null;
    }
  };
  addEventListener("mousedown", watch, true);
  addEventListener("click", watch, true);
  addEventListener("input", () => (first = null), true);
}
