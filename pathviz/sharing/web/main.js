// Starts the page. Until this has run, the page shows only its words.

function connectCopyButtons() {
  for (const button of document.querySelectorAll("button.copy")) {
    button.addEventListener("click", () => {
      getSelection().selectAllChildren(button.previousElementSibling);
      // The newer clipboard API is missing from a page that is served over plain HTTP, as a build server's may be.
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    });
  }
}

function offerPackedFiles(files) {
  for (const link of document.querySelectorAll("a[data-packed]")) {
    link.href = URL.createObjectURL(new Blob([files[link.download]], { type: "application/octet-stream" }));
  }
}

async function start() {
  if (!window.DecompressionStream) {
    byId("no-player").textContent = "This browser is too old to play the run. One from 2023 or later can.";
    return;
  }
  const data = await unpack(byId("data").textContent);
  const player = new Player(data);
  for (const part of document.querySelectorAll(".needs-scripts")) part.hidden = false;
  for (const part of document.querySelectorAll("#no-player, .also-on-card")) part.hidden = true;
  byId("card").hidden = data.runs.every((run) => !run.units.names.length);
  byId("whole").textContent = data.views[1].end > data.views[1].start ? "Whole run" : "Whole map";
  byId("player").classList.add("ready");
  offerPackedFiles(data.files);
  connectCopyButtons();
  connectControls(player);
  player.show(data.views[0]);
  player.draw();
  const opening = document.querySelector(".findings .opening:not(:first-child)");
  if (opening) byId("lists").scrollTop = opening.offsetTop - byId("lists").offsetTop;
}

start();
