--!strict
-- The last screen. The event `show` gives it its report, and it opens `delay` seconds later.

local part = require("./part")

type Ending = { entity: Entity, delay: number }

parameters = { delay = 2 }

-- The buttons wait, since the key that presses them is also the one that flies and jumps.
local GUARD_SECONDS = 1.2

function event(self: Ending, name: string, report: any)
	if name == "show" then
		part(self.entity, "report").text.text = report
		self.entity:start_timer("open", self.delay)
	end
end

function timer(self: Ending, name: string)
	local screen = self.entity
	if name == "open" then
		screen.menu.open = true
		screen:play_sound()
		screen:start_timer("enable", GUARD_SECONDS)
	else
		part(screen, "again").button.enabled, part(screen, "leave").button.enabled = true, true
	end
end
