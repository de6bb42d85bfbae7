/** Tells a browser that is too old for the page. It imports nothing, so it runs even where the rest cannot be parsed. */

const able = "requestVideoFrameCallback" in HTMLVideoElement.prototype && "toReversed" in Array.prototype && matchMedia("(width > 0px)").matches && CSS.supports("color", "color-mix(in srgb, red, blue)");
const notice = document.getElementById("too-old");
if (notice) notice.hidden = able;

export {};
