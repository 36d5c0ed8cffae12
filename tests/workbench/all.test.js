import "./drawing.js";
import "./live.js";
import "./linked.js";
import "./reach.js";
import "./saving.js";
import "./safety.js";
import "./access.js";
