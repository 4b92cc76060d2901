// One person's first hour with the extension. Later steps build on earlier ones.

import "./steps/code.mjs";
import "./steps/changes.mjs";
import "./steps/knowledge.mjs";
import "./steps/graph.mjs";
import "./steps/commands.mjs";
