"use strict";

for (const slider of document.querySelectorAll(".slider")) {
  const sources = slider.previousElementSibling.querySelectorAll("img");
  const [stack, range] = [slider.querySelector(".stack"), slider.querySelector("input")];
  const layers = stack.querySelectorAll("img");
  layers[0].addEventListener("load", () => {
    // A whole number of screen pixels for each of the picture's keeps small changes sharp.
    const { naturalWidth: width, naturalHeight: height } = layers[0];
    slider.style.maxWidth = `${width * Math.max(1, Math.floor(Math.min(1100 / width, 640 / height)))}px`;
  });
  layers.forEach((layer, index) => (layer.src = sources[index].src));

  const show = () => slider.style.setProperty("--at", `${range.value}%`);
  const drag = (event) => {
    if (!event.buttons) return;
    const box = stack.getBoundingClientRect();
    range.value = ((event.clientX - box.left) / box.width) * 100;
    show();
  };
  range.addEventListener("input", show);
  stack.addEventListener("pointerdown", drag);
  stack.addEventListener("pointermove", drag);
  slider.hidden = false;
}

document.getElementById("filter").addEventListener("input", (event) => {
  const wanted = event.target.value.toLowerCase();
  for (const test of document.querySelectorAll(".test")) {
    test.hidden = !test.querySelector(".name").textContent.toLowerCase().includes(wanted);
  }
});
