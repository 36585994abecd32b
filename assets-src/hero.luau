--!strict
-- Throws sparks, and starts again after a fall or a touch of an enemy.

type Hero = { entity: Entity, home: vector, falls: number }

local HAND = vector.create(0, 0.6, 0)

local function start_again(self: Hero)
	self.falls += 1
	self.entity:teleport(self.home)
end

function start(self: Hero)
	self.home, self.falls = self.entity.position, 0
end

function tick(self: Hero)
	if self.entity.position.y < -10 then
		start_again(self)
	elseif input.pressed("click") then
		spawn("spark", self.entity.position + HAND, self.entity.forward)
	end
end

function contact_begin(self: Hero, other: Entity)
	if other:has_tag("enemy") then
		start_again(self)
	end
end
