--!strict
-- A title screen.

local part = require("./part")
local profile = require("./profile")

type Title = { entity: Entity }

function start(self: Title)
	local best = profile.get().best
	part(self.entity, "best").text.text = if best then `Best score {best}` else ""
	stage.preload("arena")
end

function tick()
	-- So the moment at which the player starts decides the game's random numbers.
	math.random()
end
