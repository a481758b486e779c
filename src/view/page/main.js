// Starts the page.

import { app, connection, onChange } from "./app.js";
import { setTheme } from "./commands.js";
import { byId, setting } from "./dom.js";
import { startFiles } from "./files.js";
import { showBusy, showNumbers, showPointer } from "./inspector.js";
import { askAgain, canvas, startStage } from "./stage.js";
import { showBars, startBars } from "./toolbars.js";
import { showCursorShape, startTools } from "./tools.js";

const prefersLight = matchMedia("(prefers-color-scheme: light)");
const chooseTheme = () => {
  const chosen = setting("localStorage", "theme");
  setTheme((chosen ? chosen === "light" : prefersLight.matches) ? "light" : "dark");
};
prefersLight.addEventListener("change", chooseTheme);
chooseTheme();

startStage();
startTools();
startBars();
startFiles();
onChange(() => {
  const { status } = app;
  if (!status) return;
  for (const show of [showNumbers, showPointer, showBusy, showBars, showCursorShape]) show(status);
});

connection.onChange = () => {
  byId("offline").hidden = connection.hello !== undefined;
  askAgain();
};
addEventListener("beforeunload", (event) => connection.hasUnsentEdits && event.preventDefault());
connection.open();
// A notebook should keep its own focus.
if (window === top) canvas.focus();
