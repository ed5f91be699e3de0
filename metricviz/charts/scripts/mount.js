// The way in, for the app and for files. A stage has a `node`, `load(data)` and `set(settings)`.

import { RowsStage } from "./funnel.js";
import { ShrinkageStage } from "./shrinkage.js";
import { SteppedStage } from "./steps.js";

const STAGES = {
  shrinkage: ShrinkageStage,
  rows: RowsStage,
  lesson: SteppedStage,
  sequence: SteppedStage,
};

/** In a file: `holder` gets the stage that its own JSON script describes. */
export function mountInFile(holder) {
  const { data, settings } = JSON.parse(holder.querySelector("script").textContent);
  const stage = new STAGES[data.stage](() => {});
  holder.append(stage.node);
  stage.load(data);
  stage.set(settings);
}

/** In the app: Streamlit calls this again, with the same parent, whenever `data` changes. */
export default function mountInApp({
  data: { json, settings, seen },
  parentElement,
  setStateValue,
}) {
  const holder = parentElement.querySelector(".metricviz");
  holder.mounted ??= { unseen: {} };
  const { mounted } = holder;
  mounted.send = setStateValue;
  if (mounted.stamp === seen) mounted.unseen = {};
  const report = (changes) => {
    mounted.stamp = Math.random().toString(36);
    mounted.unseen = { ...mounted.unseen, ...changes };
    mounted.send("release", { stamp: mounted.stamp, changes: mounted.unseen });
  };
  if (json !== mounted.json) {
    const data = JSON.parse(json);
    const isAnotherLesson = mounted.json && data.stage === "lesson";
    mounted.json = json;
    mounted.stage ??= new STAGES[data.stage](report);
    if (!mounted.stage.node.isConnected) holder.append(mounted.stage.node);
    mounted.stage.load(data);
    if (isAnotherLesson) {
      // It starts at its heading and its control, and not where the last one's button was.
      document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
      mounted.stage.slider.input.focus({ preventScroll: true });
    }
  }
  // An answer to an earlier release must not pull the control back from where it has gone since.
  if (!mounted.stage.slider?.busy) mounted.stage.set({ ...settings, ...mounted.unseen });
}
