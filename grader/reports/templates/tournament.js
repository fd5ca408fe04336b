// Most replays are gzipped, and are unpacked when they are first opened.
for (const game of document.querySelectorAll("[data-packed]")) {
  game.addEventListener("toggle", async () => {
    const bytes = Uint8Array.from(atob(game.dataset.packed), (letter) => letter.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    game.lastElementChild.innerHTML = await new Response(unpacked).text();
  }, { once: true });
}

// A link to an agent opens its row.
addEventListener("hashchange", () => document.querySelector(":target")?.setAttribute("open", ""));
