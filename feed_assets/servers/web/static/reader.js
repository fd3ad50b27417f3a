// The pages work without this. It adds a key for the search box, and plays a time in the page's own player.

document.addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (event.key === "/" && box && !event.target.matches("input, select")) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});

document.addEventListener("click", (event) => {
  const time = event.target.closest("[data-seconds]");
  if (time) {
    event.preventDefault();
    const player = document.querySelector("audio");
    player.currentTime = Number(time.dataset.seconds);
    player.play();
  }
});
