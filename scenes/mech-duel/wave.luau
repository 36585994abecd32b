--!strict
-- A ring of fire that runs outwards along the floor, and has to be flown over.

local maths = require("../kit/maths")

type Wave = { entity: Entity, mech: Entity, radius: number, has_struck: boolean? }

local SPEED, HEIGHT, LAST_RADIUS, DAMAGE = 19, 4.5, 65, 14

function start(self: Wave)
	self.radius = 5
	tick(self, 0)
end

function tick(self: Wave, dt: number)
	self.radius += SPEED * dt
	self.entity.scale = vector.create(self.radius, HEIGHT, self.radius)
	local place = self.mech.position
	if not self.has_struck and place.y < HEIGHT / 2 and math.abs(vector.magnitude(maths.level(place)) - self.radius) < 1 then
		self.has_struck = self.mech:damage(DAMAGE)
	end
	if self.radius > LAST_RADIUS then
		self.entity:destroy()
	end
end
