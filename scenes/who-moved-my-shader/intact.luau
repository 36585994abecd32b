--!strict
-- Effects stay switched off through a change of stage, so the title screen brings them back.

local effects = require("./effects")

function start()
	effects.lose_first(0)
end
