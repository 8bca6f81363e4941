// Synchronizes an episode's videos, timeline, captions and floor plan. Without video, a timer drives them.
"use strict";

const FPS = Number(document.body.dataset.fps);
const MAX_NATIVE_SPEED = 4; // Decoders drift apart above this speed, so faster playback seeks frame by frame.
const MAX_DRIFT_S = 0.2; // In real time. A camera that lags more seeks; one that lags less adjusts its rate.
const SEEK_ERROR = "This video cannot go to this frame. Its server ignores range requests: open the site from disk.";
const PLAYBACK_ERROR = "This video cannot be played here. It is cut off or damaged, or the browser lacks H.264.";

function formatTimestamp(frame) {
  const seconds = Math.floor(frame / FPS);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// One video. If it cannot show the target frame, an overlay covers it with an error message.
class Camera {
  constructor(figure, frameCount) {
    [this.video, this.canvas, this.cover] = figure.querySelectorAll("video, canvas, .cover");
    this.lastFrame = frameCount - 1;
    this.targetFrame = 0;
    this.isComplete = false; // Whether the file is known to contain its last frame.
    this.isProbing = false;
    for (const event of ["error", "seeked", "loadeddata"]) this.video.addEventListener(event, () => this.updateError());
    this.video.addEventListener("ended", () => {
      const hasPlayedToEnd = this.isPlayable && !this.isProbing && this.targetFrame > this.lastFrame - FPS;
      if (hasPlayedToEnd) {
        this.isComplete = true;
        this.targetFrame = this.lastFrame;
      }
      this.updateError();
    });
    this.updateError();
  }

  get isBusy() {
    return !this.video.error && (this.video.seeking || this.video.readyState < 2);
  }

  get isPlayable() {
    return !this.cover.textContent;
  }

  // A truncated file reports `ended` after any seek past its data, and so does a complete file on its last frame.
  // To distinguish them, the first seek to the last frame probes the frame before it.
  updateError() {
    if (this.isProbing && !this.isBusy) {
      this.isProbing = false;
      this.isComplete = !this.video.ended;
      if (this.isComplete) return this.seek(this.targetFrame);
    }
    const hasMissedSeek =
      !this.isBusy && this.video.paused && Math.abs(this.video.currentTime * FPS - this.targetFrame) > 2;
    const hasFailed =
      this.video.error || (this.video.ended && !(this.isComplete && this.targetFrame === this.lastFrame));
    setText(this.cover, hasFailed ? PLAYBACK_ERROR : hasMissedSeek ? SEEK_ERROR : "");
  }

  seek(frame) {
    this.targetFrame = Math.min(frame, this.lastFrame);
    this.isProbing = this.targetFrame === this.lastFrame && this.lastFrame > 0 && !this.isComplete;
    const seekFrame = this.isProbing ? this.lastFrame - 1 : this.targetFrame;
    this.video.currentTime = (seekFrame + 0.5) / FPS; // Mid-frame, so that rounding never shows an adjacent frame.
  }

  // Copies the displayed frame to the canvas, which stays visible during the next seek.
  freezeFrame() {
    Object.assign(this.canvas, { width: this.video.videoWidth, height: this.video.videoHeight, hidden: false });
    if (this.isPlayable) this.canvas.getContext("2d").drawImage(this.video, 0, 0);
  }

  syncWithLeader(leader, speed) {
    if (this.isBusy || leader.isBusy || leader.video.currentTime * FPS >= this.lastFrame) return;
    const lagSeconds = (leader.video.currentTime - this.video.currentTime) / speed;
    if (Math.abs(lagSeconds) > MAX_DRIFT_S) this.video.currentTime = leader.video.currentTime;
    const rate = speed * (1 + (Math.abs(lagSeconds) > 0.02 ? 0.2 * Math.sign(lagSeconds) : 0));
    if (this.video.playbackRate !== rate) this.video.playbackRate = rate;
  }
}

class Player {
  constructor(episode) {
    this.episode = episode;
    this.data = JSON.parse(this.queryElement(".player script").textContent);
    this.frameCount = Number(this.queryElement(".player").dataset.frames);
    this.cameras = [...episode.querySelectorAll(".camera")].map((figure) => new Camera(figure, this.frameCount));
    this.frame = 0;
    this.animationRequest = null; // The id of the pending animation frame, or null while paused.
    episode.addEventListener("click", (event) => this.handleClick(event));
    this.queryElement(".speed").addEventListener("change", () => this.isPlaying && this.play());
    this.draw();
  }

  queryElement(selector) {
    return this.episode.querySelector(selector);
  }

  // The players that are synchronized with this one, including itself.
  get group() {
    return syncCheckbox?.checked ? players : [this];
  }

  get isPlaying() {
    return this.group.some((player) => player.animationRequest !== null);
  }

  get lastFrame() {
    return Math.max(...this.group.map((player) => player.frameCount)) - 1;
  }

  handleClick({ target, clientX }) {
    const { frame, step } = target.dataset;
    if (target.matches(".play, .camera *")) this.togglePlayback();
    else if (step) this.pauseAt(this.frame + Number(step));
    else if (frame) this.pauseAt(Number(frame));
    else if (target.matches(".lane")) {
      const { left, width } = target.getBoundingClientRect();
      const wasPlaying = this.isPlaying;
      this.pauseAt(Math.floor(((clientX - left) / width) * this.frameCount));
      if (wasPlaying) this.play();
    }
  }

  showFrame(frame) {
    for (const player of this.group) {
      player.frame = Math.floor(Math.min(Math.max(frame, 0), this.lastFrame));
      player.draw();
    }
  }

  pauseAt(frame) {
    for (const player of this.group) {
      cancelAnimationFrame(player.animationRequest);
      player.animationRequest = null;
    }
    this.showFrame(frame);
    for (const camera of this.group.flatMap((player) => player.cameras)) {
      camera.video.pause();
      camera.canvas.hidden = true;
      camera.seek(this.frame);
    }
  }

  togglePlayback() {
    if (this.isPlaying) this.pauseAt(this.frame);
    else this.play();
  }

  play() {
    const speed = Number(this.queryElement(".speed").value);
    this.pauseAt(this.frame >= this.lastFrame ? 0 : this.frame);
    const unfinishedCameras =
      this.group.flatMap((player) => player.cameras).filter((camera) => camera.lastFrame > this.frame);
    const cameras = unfinishedCameras.sort((a, b) => b.lastFrame - a.lastFrame);
    const update =
      speed > MAX_NATIVE_SPEED ? this.createSeekUpdater(cameras) : this.createNativeUpdater(cameras, speed);
    let position = this.frame; // In fractional frames.
    const advance = (timeMs, previousTimeMs) => {
      position = update(position + ((timeMs - previousTimeMs) / 1000) * speed * FPS);
      if (position >= this.lastFrame) return this.pauseAt(this.lastFrame);
      this.animationRequest = requestAnimationFrame((nextTimeMs) => advance(nextTimeMs, timeMs));
    };
    this.animationRequest = requestAnimationFrame((timeMs) => advance(timeMs, timeMs));
  }

  // An updater takes the position according to the timer, shows a frame, and returns the position to continue from.
  createNativeUpdater(cameras, speed) {
    for (const { video } of cameras.filter((camera) => camera.isPlayable)) {
      video.playbackRate = speed;
      video.play().catch(() => {}); // A pause rejects the promise, and a corrupt file fires an error event.
    }
    return (clockPosition) => {
      const [leader, ...others] = cameras.filter((camera) => camera.isPlayable && !camera.video.paused);
      for (const camera of others) camera.syncWithLeader(leader, speed);
      const position = leader ? leader.video.currentTime * FPS : clockPosition;
      for (const camera of cameras) camera.targetFrame = Math.min(Math.floor(position), camera.lastFrame);
      this.showFrame(position);
      return position;
    };
  }

  createSeekUpdater(cameras) {
    let seekFrame = this.frame;
    return (clockPosition) => {
      if (cameras.some((camera) => camera.isBusy)) return clockPosition;
      for (const camera of cameras) camera.freezeFrame();
      this.showFrame(seekFrame);
      seekFrame = Math.floor(clockPosition);
      for (const camera of cameras) camera.seek(seekFrame);
      return clockPosition;
    };
  }

  draw() {
    const frame = Math.min(this.frame, this.frameCount - 1);
    const { commands, segments, basePath, stride } = this.data;
    setText(this.queryElement(".play"), this.isPlaying ? "Pause" : "Play");
    const duration = formatTimestamp(this.frameCount - 1);
    setText(this.queryElement(".now"), `${formatTimestamp(frame)} of ${duration} · frame ${frame}`);
    // Captions describe what preceded the frame. A command on a cut's frame comes after the cut.
    setText(this.queryElement(".heard"), commands.findLast(([start]) => start < frame)?.[1] ?? "–");
    const segment = segments.find(([start, end]) => start < frame && frame <= end + 1);
    setText(this.queryElement(".doing"), segment?.[2] ?? "–");
    this.queryElement(".playhead").style.left = `${(100 * frame) / this.frameCount}%`;
    const pose = basePath[Math.min(Math.round(frame / stride), basePath.length - 1)];
    const robotMarker = this.queryElement(".robot");
    if (pose) robotMarker?.setAttribute("transform", `translate(${pose[0]} ${pose[1]}) rotate(${pose[2]})`);
  }
}

const syncCheckbox = document.querySelector(".together input");
const players = [];
for (const container of document.querySelectorAll(".player")) players.push(new Player(container.closest(".episode")));
let activePlayer = players[0]; // Receives key presses: the player that was last clicked or focused.

for (const player of players) {
  for (const event of ["pointerdown", "focusin"]) {
    player.episode.addEventListener(event, () => {
      activePlayer = player;
      for (const other of players) other.episode.classList.toggle("current", other === player);
    });
  }
}
syncCheckbox?.addEventListener("change", () => {
  for (const player of players) player.pauseAt(activePlayer.frame);
});
addEventListener("keydown", (event) => {
  if (!activePlayer || event.altKey || event.ctrlKey || event.metaKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) activePlayer.pauseAt(activePlayer.frame + step * (event.shiftKey ? 5 * FPS : 1));
  else if (event.key.toLowerCase() === "k" || event.code === "KeyK") activePlayer.togglePlayback();
  else return;
  event.preventDefault();
});

// Lists the commands before the cut of `card`. A command on the cut's frame comes after the cut.
function listCommands(card) {
  const commands = (activePlayer?.data.commands ?? []).filter(([frame]) => frame < Number(card.dataset.cut));
  const items = commands.map(([frame, text]) => {
    const button = Object.assign(document.createElement("button"), { className: "time", textContent: formatTimestamp(frame) });
    button.dataset.frame = frame + 1;
    const item = document.createElement("li");
    item.append(button, Object.assign(document.createElement("span"), { textContent: text }));
    return item;
  });
  card.querySelector(".commands").replaceChildren(...items);
}

// An episode's page shows one row at a time: the one in the URL fragment, at its cut.
function showSelectedRow() {
  const cards = [...document.querySelectorAll(".card[data-cut]")];
  const linked = cards.find((card) => `#${encodeURIComponent(card.id)}` === location.hash);
  const card = linked ?? cards[0];
  if (!card) return;
  for (const element of document.querySelectorAll("[data-row]")) {
    element.classList.toggle("open", element.dataset.row === card.id);
  }
  listCommands(card);
  const openTab = document.querySelector(".tabs .open");
  openTab.parentElement.scrollTop = openTab.offsetTop;
  const searchParams = new URLSearchParams(location.search);
  searchParams.set("row", card.dataset.queryId);
  Object.assign(document.querySelector(".all-rows"), { search: searchParams, hash: `${card.dataset.family}-rows` });
  if (linked) activePlayer?.pauseAt(Number(card.dataset.cut));
}

// The query string holds the overview's filters, and is passed on until the reader returns there.
for (const link of document.querySelectorAll("a[data-keeps-filters]")) link.search = location.search;
addEventListener("hashchange", showSelectedRow);
showSelectedRow();
