const element = document.getElementById("toast");
let timer;

export function toast(text, failed = false) {
  element.textContent = text;
  element.classList.toggle("failed", failed);
  clearTimeout(timer);
  timer = setTimeout(() => (element.textContent = ""), failed ? 10000 : 3000);
}

/** Wraps an event handler so that its failure is shown to the user. */
export function reporting(handler) {
  return async (...args) => {
    try {
      await handler(...args);
    } catch (error) {
      // An open dialog would cover the toast.
      const alert = document.querySelector("dialog[open] [role=alert]");
      if (alert) alert.textContent = error.message;
      else toast(error.message, true);
    }
  };
}
