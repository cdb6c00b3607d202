// Drawing helpers for a canvas whose unit is a metre.

export const TAU = Math.PI * 2;

export function fillEllipse(context, colour, x, z, width, depth = width) {
  context.beginPath();
  context.ellipse(x, z, width, depth, 0, 0, TAU);
  context.fillStyle = colour;
  context.fill();
}

/** Draws outlined text, centred on `x`, at the same size whatever the zoom. */
export function drawText(context, text, x, z, colour, sizePx) {
  const metresPerPx = devicePixelRatio / context.getTransform().a;
  context.save();
  context.translate(x, z);
  context.scale(metresPerPx, metresPerPx);
  const font = `600 ${sizePx}px system-ui, sans-serif`;
  Object.assign(context, { font, textAlign: "center", lineWidth: 3, lineJoin: "round" });
  Object.assign(context, { strokeStyle: "#14180fd0", fillStyle: colour });
  context.strokeText(text, 0, 0);
  context.fillText(text, 0, 0);
  context.restore();
}

/** Draws a progress bar, centred on `x`, that is filled to `share`. */
export function drawBar(context, x, top, share, colour) {
  context.fillStyle = "#14180fcc";
  context.fillRect(x - 0.7, top, 1.4, 0.2);
  context.fillStyle = colour;
  context.fillRect(x - 0.66, top + 0.04, 1.32 * share, 0.12);
}
