--!strict
-- Runs at the player, and is gone after one bite or one shot.

type Bug = { entity: Entity }

local function vanish(self: Bug, news: string?)
	if self.entity.exists then
		spawn("splat", self.entity.position + vector.create(0, 0.3, 0))
		self.entity:destroy()
		if news then
			broadcast(news)
		end
	end
end

function contact_begin(self: Bug, other: Entity)
	if other.name == "player" then
		vanish(self, "bitten")
	end
end

function event(self: Bug, name: string)
	if name == "shot" then
		vanish(self, "bug_fixed")
	elseif name == "ended" then
		vanish(self)
	end
end
